import type { Fault, JobStatus } from '../schemas.js';
import type { Delivery } from '../task/outcome.js';

export const DEFAULT_QUEUE = 'default';

/** What became of a plan in the queue's latest run. */
export interface Turn {
  /** Null when the plan could not start. */
  jobId: string | null;
  status: JobStatus;
  /** Why it could not start. */
  fault: Fault | null;
  delivery: Delivery | null;
}

export interface QueueEntry {
  plan: string;
  path: string;
  turn: Turn | null;
}

export interface QueueRun {
  /** The blob that holds the protocol and the options that its plans run with. */
  setup: string;
  base: string;
  target: string;
  nonBlocking: boolean;
  parallel: number;
}

export interface QueueContext {
  name: string;
  /** Its place in the order of creation. */
  position: number;
  jobs: string[];
  run: QueueRun | null;
  /** The plans still to be finished, in run order. */
  entries: QueueEntry[];
  /** The plans that the latest run moved past. */
  finished: QueueEntry[];
}

export type QueuePlace = { at: 'front' | 'back' } | { at: 'before' | 'after'; plan: string };

export type QueueEvent = { at: number } & (
  | { type: 'add'; plan: string; path: string; place: QueuePlace }
  | { type: 'remove'; plan: string }
  | { type: 'move'; plan: string; place: QueuePlace }
  | { type: 'run'; jobId: string; run: QueueRun }
  | { type: 'plan.started'; plan: string; jobId: string }
  /** `complete` says that all its tasks are, on the base or not. */
  | { type: 'plan.ended'; jobId: string; status: JobStatus; complete: boolean; delivery: Delivery }
  | { type: 'cancel' }
  /** The plan whose turn it is could not start. */
  | { type: 'fault'; fault: Fault }
);

export function newQueue(name: string, position: number): QueueContext {
  return { name, position, jobs: [], run: null, entries: [], finished: [] };
}
