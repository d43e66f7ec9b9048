import * as z from 'zod/mini';
import {
  deliverySchema,
  faultSchema,
  flag,
  jobStatusSchema,
  maybeText,
  number,
  text,
  texts,
  type Delivery,
  type Fault,
  type JobStatus,
} from '../schemas.js';

export const DEFAULT_QUEUE = 'default';

/** What became of a plan in the queue's latest run. */
const turnSchema = z.object({
  /** Null when the plan could not start. */
  jobId: maybeText,
  status: jobStatusSchema,
  /** Why it could not start. */
  fault: z.nullable(faultSchema),
  delivery: z.nullable(deliverySchema),
});

export const queueEntrySchema = z.object({ plan: text, path: text, turn: z.nullable(turnSchema) });

const queueRunSchema = z.object({
  /** The blob that holds the protocol and the options that its plans run with. */
  setup: text,
  base: text,
  target: text,
  nonBlocking: flag,
  parallel: number,
});

export const queueContextSchema = z.object({
  name: text,
  /** Its place in the order of creation. */
  position: number,
  jobs: texts,
  run: z.nullable(queueRunSchema),
  /** The plans still to be finished, in run order. */
  entries: z.array(queueEntrySchema),
  /** The plans that the latest run moved past. */
  finished: z.array(queueEntrySchema),
});

export type Turn = z.infer<typeof turnSchema>;
export type QueueEntry = z.infer<typeof queueEntrySchema>;
export type QueueRun = z.infer<typeof queueRunSchema>;
export type QueueContext = z.infer<typeof queueContextSchema>;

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
