import type { QueueContext, QueueEntry, QueueEvent, QueuePlace, Turn } from './context.js';

type QueueUpdate = Partial<QueueContext>;

/** A queue that a timer runs must not grow for ever. */
const EARLIER_JOBS_KEPT = 20;

export const isRunning = (entry: QueueEntry): boolean => entry.turn?.status === 'running';

/** A plan that has had its turn and is still in the queue did not finish. */
export const hasStopped = (entry: QueueEntry): boolean => entry.turn !== null && !isRunning(entry);

export const entryOf = (queue: QueueContext, plan: string): QueueEntry | undefined =>
  queue.entries.find((entry) => entry.plan === plan);

/** The plan to start now, if there is one and there is room for it. */
export function nextPlan({ entries, run }: QueueContext): QueueEntry | undefined {
  if (!run || entries.filter(isRunning).length >= run.parallel) return undefined;
  return !run.nonBlocking && entries.some(hasStopped) ? undefined : entries.find(({ turn }) => turn === null);
}

export const without = (entries: QueueEntry[], plan: string): QueueEntry[] =>
  entries.filter((entry) => entry.plan !== plan);

export function placed(entries: QueueEntry[], entry: QueueEntry, place: QueuePlace): QueueEntry[] {
  const others = without(entries, entry.plan);
  if (!('plan' in place)) return place.at === 'front' ? [entry, ...others] : [...others, entry];
  const anchor = others.findIndex(({ plan }) => plan === place.plan);
  return others.toSpliced(place.at === 'after' ? anchor + 1 : anchor, 0, entry);
}

/** A place is given by another plan of the same queue. */
export const isPlace = (queue: QueueContext, plan: string, place: QueuePlace): boolean =>
  !('plan' in place) || (place.plan !== plan && entryOf(queue, place.plan) !== undefined);

export function newRun(queue: QueueContext, { jobId, run }: Extract<QueueEvent, { type: 'run' }>): QueueUpdate {
  const entries = queue.entries.map((entry) => ({ ...entry, turn: null }));
  return { jobs: [...queue.jobs.slice(-EARLIER_JOBS_KEPT), jobId], run, entries, finished: [] };
}

export function giveTurn(queue: QueueContext, turn: Turn): QueueUpdate {
  const next = nextPlan(queue);
  return { entries: queue.entries.map((entry) => (entry === next ? { ...entry, turn } : entry)) };
}

export function endTurn(queue: QueueContext, event: Extract<QueueEvent, { type: 'plan.ended' }>): QueueUpdate {
  const { jobId, status, complete, delivery } = event;
  const entry = queue.entries.find(({ turn }) => turn?.jobId === jobId);
  if (!entry) return {};
  const ended = { ...entry, turn: { jobId, status, delivery, fault: null } };
  return complete
    ? { entries: without(queue.entries, entry.plan), finished: [...queue.finished, ended] }
    : { entries: queue.entries.map((each) => (each === entry ? ended : each)) };
}
