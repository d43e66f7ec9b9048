import type { Events, Kind, Untimed } from './messages.js';
import type { Why } from './moves.js';
import { whyPlanRefuses } from './plan/refusals.js';
import { whyQueueRefuses } from './queue/refusals.js';
import { stateName } from './states.js';
import type { Snapshot } from './step.js';
import { whyTaskRefuses } from './task/refusals.js';

function whyJobRefuses({ value, context: { id } }: Snapshot<'job'>): Why {
  const hint = `See \`signalbox job status ${id}\`.`;
  return { code: 'job_ended', message: `${id} has already ended as ${stateName(value)}.`, hint };
}

/** The machines that users send events to. */
export type Addressed = Exclude<Kind, 'train'>;

const EXPLAINERS: { [K in Addressed]: (snapshot: Snapshot<K>, event: Untimed<Events[K]>, at: number) => Why } = {
  job: whyJobRefuses,
  task: (task, { type }, at) => whyTaskRefuses(task, type, at),
  plan: whyPlanRefuses,
  queue: whyQueueRefuses,
};

/** Says why a machine does not accept an event that a user asked for. */
export function whyRefused<K extends Addressed>(
  kind: K,
  snapshot: Snapshot<K>,
  event: Untimed<Events[K]>,
  at: number,
): Why {
  return EXPLAINERS[kind](snapshot, event, at);
}
