import { targetOf } from '../../../machines/plan/targets.js';
import { DEFAULT_QUEUE, newQueue, type QueueEntry } from '../../../machines/queue/context.js';
import { noSuchQueue } from '../../../machines/queue/refusals.js';
import { entryOf } from '../../../machines/queue/rules.js';
import { listNames } from '../../store/documents.js';
import { Refusal, refusalFor } from '../../system/errors.js';
import { shellQuote } from '../../system/text.js';
import type { Actor } from '../engine.js';
import { startJob } from '../runs/start-job.js';
import type { Runtime } from '../runtime.js';
import type { Handler } from './handler.js';
import { freeIntegrationBranch } from './plans.js';

type Queue = Actor<'queue'>;

/** The default queue is there for everyone, and gets its record when it is first used. */
function queueNamed({ engine }: Runtime, name: string): Queue {
  const queue = engine.find('queue', name);
  if (queue) return queue;
  if (name === DEFAULT_QUEUE) return engine.create('queue', name, newQueue(name, 0));
  throw refusalFor(noSuchQueue(name));
}

function findEntry({ engine, stateDir }: Runtime, plan: string): { queue: Queue; entry: QueueEntry } | undefined {
  return listNames(stateDir, 'queue').flatMap((name) => {
    const queue = engine.find('queue', name);
    const entry = queue && entryOf(queue.document.snapshot.context, plan);
    return queue && entry ? { queue, entry } : [];
  })[0];
}

function queued(runtime: Runtime, plan: string): { queue: Queue; entry: QueueEntry } {
  const found = findEntry(runtime, plan);
  if (found) return found;
  throw new Refusal('plan_not_queued', `The plan ${plan} is in no queue.`, '`signalbox queue` shows what is queued.');
}

export const createQueue: Handler<'queue_create'> =
  ({ engine, stateDir }, { queue }) =>
  () => {
    if (queue === DEFAULT_QUEUE || engine.find('queue', queue)) {
      const hint = `Add plans to it with \`signalbox queue add <plan> --to ${shellQuote(queue)}\`.`;
      throw new Refusal('queue_exists', `The queue ${queue} already exists.`, hint);
    }
    engine.create('queue', queue, newQueue(queue, listNames(stateDir, 'queue').length + 1));
    return null;
  };

export const addToQueue: Handler<'queue_add'> =
  (runtime, { queue, plan, path, place }) =>
  () => {
    const holder = findEntry(runtime, plan)?.queue.id;
    if (holder) {
      const hint = `Move it with \`signalbox queue move ${shellQuote(plan)}\`.`;
      throw new Refusal('already_queued', `The plan ${plan} is already in the queue ${holder}.`, hint);
    }
    runtime.engine.demand('queue', queueNamed(runtime, queue).id, { type: 'add', plan, path, place });
    return null;
  };

export const removeFromQueue: Handler<'queue_remove'> =
  (runtime, { plan }) =>
  () => {
    const { queue } = queued(runtime, plan);
    runtime.engine.demand('queue', queue.id, { type: 'remove', plan });
    return { queue: queue.id };
  };

export const moveInQueue: Handler<'queue_move'> =
  (runtime, { plan, to, place }) =>
  () => {
    const { engine } = runtime;
    const { queue: from, entry } = queued(runtime, plan);
    if (to === undefined || to === from.id) engine.demand('queue', from.id, { type: 'move', plan, place });
    else {
      const other = queueNamed(runtime, to);
      engine.demand('queue', from.id, { type: 'remove', plan });
      engine.demand('queue', other.id, { type: 'add', plan, path: entry.path, place });
    }
    return { queue: to ?? from.id };
  };

export const runQueue: Handler<'queue_run'> = async (runtime, { caller, queue: name, setup, ...options }) => {
  const { engine } = runtime;
  const { base, protocol } = setup;
  const fresh = await freeIntegrationBranch(runtime, caller, setup, 'queue', name);
  return () => {
    const { jobs, run: last } = queueNamed(runtime, name).document.snapshot.context;
    const jobId = startJob(runtime, {
      kind: 'queue',
      subject: name,
      title: `Queue ${name}`,
      caller,
      resumes: jobs.at(-1),
    });
    const target = targetOf(base, protocol.delivery, fresh, last);
    const run = { ...options, setup: engine.store.putBlob('setup', setup), base, target };
    engine.demand('queue', name, { type: 'run', jobId, run });
    return { jobId };
  };
};
