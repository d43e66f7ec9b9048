import type { Untimed } from '../../../machines/messages.js';
import { DEFAULT_QUEUE, newQueue, type QueueEntry, type QueueEvent } from '../../../machines/queue/context.js';
import { entryOf, isRunning } from '../../../machines/queue/rules.js';
import type { Runtime } from '../../effects/runtime.js';
import { listNames } from '../../store/documents.js';
import { Refusal } from '../../system/errors.js';
import { shellQuote } from '../../system/text.js';
import type { Actor } from '../engine.js';
import { startJob } from '../jobs.js';
import { integrationBranch, queueNotFound, targetOf } from '../plan-targets.js';
import type { Handler } from './handler.js';
import { callerGit } from './plans.js';

type Queue = Actor<'queue'>;
type Edit = Untimed<Extract<QueueEvent, { type: 'add' | 'move' | 'remove' }>>;

/** The default queue is there for everyone, and gets its record when it is first used. */
function queueNamed({ engine }: Runtime, name: string): Queue {
  const queue = engine.find('queue', name);
  if (queue) return queue;
  if (name === DEFAULT_QUEUE) return engine.create('queue', name, newQueue(name, 0));
  throw queueNotFound(name);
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

function whyRefused(queue: Queue, edit: Edit): Refusal {
  const entry = entryOf(queue.document.snapshot.context, edit.plan);
  if (entry && isRunning(entry)) {
    const message = `The plan ${edit.plan} is running, so it cannot be moved or removed.`;
    return new Refusal('plan_running', message, 'Wait for it, or cancel its job.', { plan: edit.plan });
  }
  const message = `That place is not beside another plan of the queue ${queue.id}.`;
  return new Refusal('bad_place', message, '`signalbox queue` shows what is queued.');
}

/** Makes all of the edits or none. */
function edit({ engine }: Runtime, ...edits: [Queue, Edit][]): void {
  for (const [queue, event] of edits) if (!engine.accepts(queue, event)) throw whyRefused(queue, event);
  for (const [queue, event] of edits) engine.send('queue', queue.id, event);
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
    edit(runtime, [queueNamed(runtime, queue), { type: 'add', plan, path, place }]);
    return null;
  };

export const removeFromQueue: Handler<'queue_remove'> =
  (runtime, { plan }) =>
  () => {
    const { queue } = queued(runtime, plan);
    edit(runtime, [queue, { type: 'remove', plan }]);
    return { queue: queue.id };
  };

export const moveInQueue: Handler<'queue_move'> =
  (runtime, { plan, to, place }) =>
  () => {
    const { queue: from, entry } = queued(runtime, plan);
    if (to === undefined || to === from.id) edit(runtime, [from, { type: 'move', plan, place }]);
    else {
      const arrival: Edit = { type: 'add', plan, path: entry.path, place };
      edit(runtime, [from, { type: 'remove', plan }], [queueNamed(runtime, to), arrival]);
    }
    return { queue: to ?? from.id };
  };

export const runQueue: Handler<'queue_run'> = async (runtime, { caller, queue: name, setup, ...options }) => {
  const { engine } = runtime;
  const { base, protocol } = setup;
  const fresh =
    protocol.delivery === 'merge' ? null : await integrationBranch(callerGit(runtime, caller), 'queue', name);
  return () => {
    const queue = queueNamed(runtime, name);
    const { jobs, run: last } = queue.document.snapshot.context;
    const lastJob = jobs.at(-1);
    if (!queue.traits.resting) {
      const hint = `Follow it with \`signalbox job wait ${lastJob}\`. Plans that you add now will run in it.`;
      throw new Refusal('queue_running', `The queue ${name} is held by the job ${lastJob}.`, hint);
    }
    const jobId = startJob(runtime, { kind: 'queue', subject: name, title: `Queue ${name}`, caller, resumes: lastJob });
    const run = { ...options, setup: engine.store.putBlob(setup), base, target: targetOf(base, fresh, last) };
    engine.send('queue', name, { type: 'run', jobId, run });
    return { jobId };
  };
};
