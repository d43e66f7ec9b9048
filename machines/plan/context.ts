import type { DeliveryMode, Fault, Halt, TaskStatus } from '../schemas.js';
import type { Bounce, Member } from '../train/context.js';
import type { TrainNews } from '../train/rules.js';

/** A task as its plan's file has it. */
export interface Outline {
  name: string;
  /** Changes when the task is edited. */
  digest: string;
  /** Positions of its prerequisites; null when it waits for all earlier waves instead. */
  needs: number[] | null;
  wave: number | null;
}

/** What a task last told its plan. */
export interface TaskReport {
  taskId: string;
  jobId: string;
  state: string;
  status: TaskStatus;
  /** It has a run under way, if only in the queue for a slot. */
  busy: boolean;
  landed: boolean;
  /** Why a person must look before its work may reach the base. */
  pendingReview: string[];
  redUnder: string[];
}

export interface PlanNode extends Outline {
  /** The length of the longest chain of tasks that starts here. */
  rank: number;
  /** The digest that its task last ran with. */
  ranAs: string | null;
  /** It is to be started in this run, once its prerequisites have landed. */
  due: boolean;
  task: TaskReport | null;
  /** Kept from runs that a reset archived. */
  redUnder: string[];
}

export interface PlanVersion {
  blob: string;
  title: string;
  path: string;
  base: string;
  target: string;
  delivery: DeliveryMode;
  concurrency: number;
  /** The queue that ran it, which is told when it ends. */
  queue?: string;
}

/** An operator's account of a task. It is shown beside the status and changes nothing. */
export interface Account {
  task: string;
  status: string;
  who: string;
  notes: string | null;
  at: number;
}

export interface PlanContext {
  name: string;
  jobs: string[];
  version: PlanVersion | null;
  nodes: PlanNode[];
  accounts: Account[];
  /** The last job of each run that a reset archived. */
  archived: string[];
  /** The base's tip when the plan first ran, or was last reset. */
  since?: string;
  /** What this run sends through a train, and the tasks that reach the base with it. */
  cargo: { member: Member; tasks: string[] } | null;
  delivery: {
    outcome: 'kept' | 'pushed' | 'pull_request' | 'merged';
    commit: string | null;
    url: string | null;
  } | null;
  /** A cancel came while a train had its cargo. */
  cancelRequested: boolean;
  bounce: Bounce | null;
  halt: Halt | null;
}

export type PlanEvent = { at: number } & (
  | { type: 'run'; jobId: string; version: PlanVersion; outline: Outline[]; reset: boolean }
  /** One of its tasks was retried or authorized while the plan stood still. */
  | { type: 'carry_on'; jobId: string }
  | { type: 'land'; jobId: string; member: Member; tasks: string[] }
  /** `update` is the base's tip, when the integration branch must take it in first. */
  | { type: 'opened'; baseTip: string; update: Member | null }
  | { type: 'task.started'; name: string; report: TaskReport }
  | { type: 'task.reported'; name: string; report: TaskReport }
  | { type: 'published'; delivery: NonNullable<PlanContext['delivery']> }
  | { type: 'account'; account: Omit<Account, 'at'> }
  | { type: 'cancel' }
  | { type: 'fault'; fault: Fault }
  | TrainNews
);

export function newPlan(name: string): PlanContext {
  const run = { cargo: null, cancelRequested: false, delivery: null, bounce: null, halt: null };
  return { name, jobs: [], version: null, nodes: [], accounts: [], archived: [], ...run };
}
