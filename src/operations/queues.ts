import { DEFAULT_QUEUE, newQueue, type QueuePlace } from '../../machines/queue/context.js';
import { queueMoves } from '../../machines/queue/next.js';
import { noSuchQueue } from '../../machines/queue/refusals.js';
import { stateName } from '../../machines/states.js';
import { initial, isResting, type Snapshot } from '../../machines/step.js';
import { assertName } from '../plans/names.js';
import type { SetupOptions } from '../store/blobs.js';
import { listNames, readDocument } from '../store/documents.js';
import { request } from '../supervisor/process/socket-client.js';
import { Refusal, refusalFor } from '../system/errors.js';
import type { Context } from './context.js';
import { getJob } from './jobs.js';
import { recordsOf } from './next.js';
import { findPlan } from './plans.js';
import { currentQueuedPlan } from './queue-plans.js';
import { orDamaged } from './records.js';
import type { JobView } from './views/job.js';
import type { Damaged } from './views/parts.js';
import type { QueueListView, QueueView } from './views/queue.js';

/** Where a plan goes: at the back of its queue, unless one of these says otherwise. */
export interface Placing {
  to?: string;
  front?: boolean;
  before?: string;
  after?: string;
}

export interface QueueRunRequest extends SetupOptions {
  queue?: string;
  nonBlocking?: boolean;
  parallel?: number;
}

/** The default queue is there before anything has been stored for it. */
export function storedQueue({ repository }: Context, name: string): Snapshot<'queue'> {
  assertName('queue', name);
  const stored = readDocument(repository.stateDir, 'queue', name)?.snapshot;
  if (stored) return stored;
  if (name === DEFAULT_QUEUE) return initial('queue', newQueue(name, 0));
  throw refusalFor(noSuchQueue(name));
}

/** In the order of their creation. */
export function storedQueues(context: Context, damaged: Damaged): Snapshot<'queue'>[] {
  return [...new Set([DEFAULT_QUEUE, ...listNames(context.repository.stateDir, 'queue')])]
    .flatMap((name) => orDamaged(damaged, name, () => storedQueue(context, name)))
    .sort((a, b) => a.context.position - b.context.position);
}

export const holderOf = (queue: Snapshot<'queue'>): string | null =>
  isResting('queue', queue) ? null : (queue.context.jobs.at(-1) ?? null);

function queueView(context: Context, queue: Snapshot<'queue'>): QueueView {
  const { name, jobs, entries } = queue.context;
  return {
    queue_name: name,
    state: stateName(queue.value),
    held_by: holderOf(queue),
    job_id: jobs.at(-1) ?? null,
    plans: entries.map((entry) => currentQueuedPlan(context, entry)),
    next: queueMoves(queue, recordsOf(context)),
  };
}

function getQueue(context: Context, name = DEFAULT_QUEUE): QueueView {
  return queueView(context, storedQueue(context, name));
}

export function listQueues(context: Context): QueueListView {
  const damaged: Damaged = [];
  const queues = storedQueues(context, damaged).flatMap((queue) =>
    orDamaged(damaged, queue.context.name, () => queueView(context, queue)),
  );
  return { queues, damaged };
}

export async function createQueue(context: Context, queue: string): Promise<QueueView> {
  assertName('queue', queue);
  await request(context.repository, 'queue_create', { queue });
  return getQueue(context, queue);
}

/** A queued plan is known by its name even when its file has gone. */
async function queuedName(context: Context, fileOrName: string): Promise<string> {
  return (await findPlan(context, fileOrName)).name;
}

async function placeOf(context: Context, { to, front, before, after }: Placing): Promise<QueuePlace> {
  if (to !== undefined) assertName('queue', to);
  if ([front || undefined, before, after].filter((given) => given !== undefined).length > 1)
    throw new Refusal('usage', 'A plan can go in only one place.', 'Give one of front, before and after.');
  if (before !== undefined) return { at: 'before', plan: await queuedName(context, before) };
  if (after !== undefined) return { at: 'after', plan: await queuedName(context, after) };
  return { at: front ? 'front' : 'back' };
}

/** The plan's file is read when its turn comes, so it may be edited while it waits. */
export async function addToQueue(context: Context, fileOrName: string, placing: Placing = {}): Promise<QueueView> {
  const { name: plan, path } = await findPlan(context, fileOrName);
  const queue = placing.to ?? DEFAULT_QUEUE;
  await request(context.repository, 'queue_add', { queue, plan, path, place: await placeOf(context, placing) });
  return getQueue(context, queue);
}

export async function moveInQueue(context: Context, fileOrName: string, placing: Placing): Promise<QueueView> {
  const [plan, place] = [await queuedName(context, fileOrName), await placeOf(context, placing)];
  return getQueue(context, (await request(context.repository, 'queue_move', { plan, to: placing.to, place })).queue);
}

export async function removeFromQueue(context: Context, fileOrName: string): Promise<QueueView> {
  const plan = await queuedName(context, fileOrName);
  return getQueue(context, (await request(context.repository, 'queue_remove', { plan })).queue);
}

/** Starts a run of a queue, and returns its job without waiting for it. */
export async function runQueue(context: Context, input: QueueRunRequest = {}): Promise<JobView> {
  const { repository, sender } = context;
  const { queue = DEFAULT_QUEUE, nonBlocking = false, parallel = 1 } = input;
  storedQueue(context, queue);
  // Listing queues should not pay for the protocol's parser.
  const [{ freezeSetup }, { callerOf }, { optionsOf }] = await Promise.all([
    import('../submission/freeze.js'),
    import('../submission/caller.js'),
    import('./submit.js'),
  ]);
  const setup = await freezeSetup(repository, sender.env, optionsOf(input));
  const caller = callerOf(repository, setup, sender);
  const { jobId } = await request(repository, 'queue_run', { caller, queue, setup, nonBlocking, parallel });
  return getJob(context, jobId);
}
