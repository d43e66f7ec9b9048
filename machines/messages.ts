import type { JobEvent } from './job/context.js';
import type { PlanEvent } from './plan/context.js';
import type { QueueEvent } from './queue/context.js';
import type { TaskEvent } from './task/events.js';
import type { TrainEvent } from './train/context.js';

export interface Events {
  job: JobEvent;
  task: TaskEvent;
  train: TrainEvent;
  plan: PlanEvent;
  queue: QueueEvent;
}

export type Kind = keyof Events;

/** An event as its sender writes it: the runtime adds the time. */
export type Untimed<Event> = Event extends unknown ? Omit<Event, 'at'> : never;

export type Tell = { [K in Kind]: { type: 'tell'; to: K; id: string; event: Untimed<Events[K]> } }[Kind];

/** What a machine emits. The runtime carries it out in the same atomic save as the step that emitted it. */
export type Message =
  | Tell
  | { type: 'audit'; event: string; data: Record<string, unknown> }
  /** Freeze these tasks of a plan and give each a job. */
  | { type: 'start_tasks'; plan: string; names: string[] };

export function tell<K extends Kind>(to: K, id: string, event: Untimed<Events[K]>): Message {
  return { type: 'tell', to, id, event } as Tell;
}

export function audit(event: string, data: Record<string, unknown> = {}): Message {
  return { type: 'audit', event, data };
}
