import * as z from 'zod/mini';
import { usageSchema } from '../../machines/schemas.js';
import type { Setup } from '../store/blobs.js';
import { checkedSchema, codedSchema, type Assignment, type CheckRequest } from '../work/executor.js';

/** What a worker is to do. It needs no schema, since a worker refuses a ticket from another version of Signalbox. */
export type Order =
  | { kind: 'code'; assignment: Assignment; prompt: string }
  | { kind: 'check'; setup: Setup; request: CheckRequest; alone: boolean; priority: number };

export const commitId = z.string().check(z.regex(/^[0-9a-f]{40,64}$/));

/** The end of a step's log, and how many lines it has in all. A heartbeat carries one. */
export const progressSchema = z.object({
  worker: z.string(),
  /** Tells one try of a step from the next. */
  run: z.string(),
  count: z.number(),
  lines: z.array(z.string()),
  silentMs: z.number(),
});
export type StepProgress = z.infer<typeof progressSchema>;

/** How a step ended. */
export const stepResultSchema = z.partial(
  z.object({
    fault: z.object({ reason: z.string(), hint: z.string(), internal: z.boolean() }),
    checked: checkedSchema,
    coded: codedSchema,
    /** Absent when no coder was at work. `work` is null when it changed nothing. */
    captured: z.object({
      work: z.nullable(z.object({ start: commitId, commit: commitId })),
      hookRejection: z.nullable(z.string()),
    }),
  }),
);

export const stepReportSchema = z.extend(stepResultSchema, {
  progress: progressSchema,
  notes: z.array(z.string()),
  usage: z.array(usageSchema),
  logs: z.optional(z.object({ stdout: z.string(), stderr: z.string() })),
});
export type StepReport = z.infer<typeof stepReportSchema>;

/** All that Temporal is told of a step. The order that it names travels through the git remote. */
export const ticketSchema = z.object({
  version: z.string(),
  key: z.string(),
  /** The commit that holds the order. */
  order: z.string(),
  queue: z.string(),
  /** The train's checks go before others. */
  urgent: z.boolean(),
  workerTimeoutMs: z.number(),
});
export type Ticket = z.infer<typeof ticketSchema>;
