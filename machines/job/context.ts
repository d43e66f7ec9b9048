import * as z from 'zod/mini';
import { outcomeSchema, type Outcome } from '../outcome.js';
import { askerSchema, maybeText, number, text, usageSchema, type Usage } from '../schemas.js';

export const channelSchema = z.enum(['cli', 'mcp']);

/** Who asked for a job, and from where. */
const originSchema = z.object({
  by: askerSchema,
  via: channelSchema,
  session: text,
  /** The user's checkout. */
  root: text,
  /** The blob that holds the environment, with secrets by name only. */
  environment: text,
});

export const jobContextSchema = z.object({
  id: text,
  kind: z.enum(['task', 'plan', 'queue']),
  /** The task's id, or the plan's or queue's name. */
  subject: text,
  title: text,
  parentId: maybeText,
  /** The top-level job, which the budget belongs to. */
  rootId: text,
  origin: originSchema,
  /** The calls of this job's own task. */
  usage: z.array(usageSchema),
  /** The total of this job and all below it. */
  spend: z.object({ usd: number, calls: number, unpricedCalls: number }),
  outcome: z.nullable(outcomeSchema),
  resumedBy: maybeText,
});

export type Origin = z.infer<typeof originSchema>;
export type JobContext = z.infer<typeof jobContextSchema>;

export type JobEvent = { at: number } & (
  | { type: 'started' }
  | { type: 'ended'; outcome: Outcome }
  | { type: 'spent'; usage: Usage }
  | { type: 'cancel' }
  | { type: 'resumed'; by: string }
);

export type JobInput = Pick<JobContext, 'id' | 'kind' | 'subject' | 'title' | 'origin'> & { parent: JobContext | null };

export function newJob({ parent, ...job }: JobInput): JobContext {
  const spend = { usd: 0, calls: 0, unpricedCalls: 0 };
  const family = { parentId: parent?.id ?? null, rootId: parent?.rootId ?? job.id };
  return { ...job, ...family, usage: [], spend, outcome: null, resumedBy: null };
}
