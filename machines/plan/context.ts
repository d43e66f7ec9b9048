import * as z from 'zod/mini';
import {
  criterionResultSchema,
  deliveryModeSchema,
  flag,
  haltSchema,
  maybeNumber,
  maybeText,
  number,
  taskStatusSchema,
  text,
  texts,
  type CriterionResult,
  type Fault,
} from '../schemas.js';
import type { SavedWork } from '../task/parts.js';
import { bounceSchema, memberSchema, type Member, type TrainNews } from '../train/context.js';

/** A task as its plan's file has it. */
const outlineSchema = z.object({
  name: text,
  /** Changes when the task is edited. */
  digest: text,
  /** Positions of its prerequisites; null when it waits for all earlier waves instead. */
  needs: z.nullable(z.array(number)),
  wave: maybeNumber,
});

/** What a task last told its plan. */
const taskReportSchema = z.object({
  taskId: text,
  jobId: text,
  status: taskStatusSchema,
  /** It has a run under way, if only in the line for a slot. */
  busy: flag,
  /** Only a person's decision moves it on. */
  escalated: flag,
  landed: flag,
  /** Why a person must look before its work may reach the base. */
  pendingReview: texts,
  redUnder: texts,
});

export const planNodeSchema = z.extend(outlineSchema, {
  /** The length of the longest chain of tasks that starts here. */
  rank: number,
  /** The digest that its task last ran with. */
  ranAs: maybeText,
  /** It is to be started in this run, once its prerequisites have landed. */
  due: flag,
  task: z.nullable(taskReportSchema),
  /** Kept from runs that a reset archived. */
  redUnder: texts,
  /** Its criteria that failed when the plan's end was last checked. */
  undone: z.optional(z.array(criterionResultSchema)),
});

const planVersionSchema = z.object({
  blob: text,
  title: text,
  path: text,
  base: text,
  target: text,
  delivery: deliveryModeSchema,
  concurrency: number,
  /** The queue that ran it, which is told when it ends. */
  queue: z.optional(text),
});

/** An operator's account of a task. It is shown beside the status and changes nothing. */
const accountSchema = z.object({ task: text, status: text, who: text, notes: maybeText, at: number });

export const planContextSchema = z.object({
  name: text,
  jobs: texts,
  version: z.nullable(planVersionSchema),
  nodes: z.array(planNodeSchema),
  accounts: z.array(accountSchema),
  /** The last job of each run that a reset archived. */
  archived: texts,
  /** The base's tip when the plan first ran, or was last reset. */
  since: z.optional(text),
  /** What this run sends through a train, and the tasks that reach the base with it. */
  cargo: z.nullable(z.object({ member: memberSchema, tasks: texts })),
  delivery: z.nullable(
    z.object({ outcome: z.enum(['kept', 'pushed', 'pull_request', 'merged']), commit: maybeText, url: maybeText }),
  ),
  bounce: z.nullable(bounceSchema),
  halt: z.nullable(haltSchema),
});

export type Outline = z.infer<typeof outlineSchema>;
export type TaskReport = z.infer<typeof taskReportSchema>;
export type PlanNode = z.infer<typeof planNodeSchema>;
export type PlanVersion = z.infer<typeof planVersionSchema>;
export type Account = z.infer<typeof accountSchema>;
export type PlanContext = z.infer<typeof planContextSchema>;

/** Where a task's run would put its work. */
export type Destination = Pick<PlanVersion, 'base' | 'target' | 'delivery'>;

/** A finished task whose commit is no longer on `branch`. `work` is null if git no longer has it either. */
export interface Removed {
  name: string;
  branch: string;
  work: SavedWork | null;
}

/** A criterion of a finished task that fails on the final tree. `by` is the commit that undid it, if one was found. */
export interface Undone {
  name: string;
  text: string;
  result: CriterionResult;
  by: { commit: string; subject: string } | null;
}

export type PlanEvent = { at: number } & (
  | { type: 'run'; jobId: string; version: PlanVersion; outline: Outline[]; reset: boolean }
  /** One of its tasks is retried or authorized. `jobId` is for the new run, should the plan be standing still. */
  | { type: 'carry_on'; jobId: string; taskId: string; destination: Destination }
  /** `tasks` are all that have a commit on the branch, whichever plan they are of; `unsigned` those that owe a review. */
  | { type: 'land'; jobId: string; member: Member; tasks: string[]; unsigned: string[] }
  /** `update` is the base's tip, when the integration branch must first take it in or be rebuilt on it. */
  | { type: 'opened'; baseTip: string; update: Member | null }
  | { type: 'task.started'; name: string; report: TaskReport }
  | { type: 'task.reported'; name: string; report: TaskReport }
  | { type: 'confirmed'; removed: Removed[]; undone: Undone[] }
  | { type: 'published'; delivery: NonNullable<PlanContext['delivery']> }
  | { type: 'account'; account: Omit<Account, 'at'> }
  | { type: 'cancel' }
  | { type: 'fault'; fault: Fault }
  | TrainNews
);

export function newPlan(name: string): PlanContext {
  const run = { cargo: null, delivery: null, bounce: null, halt: null };
  return { name, jobs: [], version: null, nodes: [], accounts: [], archived: [], ...run };
}
