import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { faultOf } from '../../work/fault.js';
import { localExecutor } from '../../work/local-executor.js';
import type { Resources } from '../../work/resources.js';
import type { Order, Report, Ticket } from '../messages.js';
import { handIn, runCoder, takeLogs } from './code.js';
import type { Feed } from './feed.js';
import { clearStep, hold, letGo, rescue, stepsFolder } from './leftovers.js';
import { workerResources } from './resources.js';
import { onWorker, type Site } from './site.js';

export interface WorkerStep {
  ticket: Ticket;
  feed: Feed;
  signal: AbortSignal;
  /** False once the step has gone to another worker, or is about to. */
  isOurs: () => boolean;
}

/** The running coder of each task. After a network outage, Temporal may give this worker a step that it is still running. */
const coders = new Map<string, { stop: AbortController; ended: Promise<unknown> }>();

function failure(site: Site, error: unknown): Partial<Report> {
  const { type, reason, hint, stack } = faultOf(error);
  if (stack) site.say(stack);
  return { fault: { reason, hint: onWorker(site, hint), internal: type === 'internal_error' } };
}

async function code(
  site: Site,
  resources: Resources,
  order: Order & { kind: 'code' },
  feed: Feed,
): Promise<Partial<Report>> {
  const { assignment, prompt } = order;
  const stopped = (error: unknown): Partial<Report> => (resources.signal.aborted ? {} : failure(site, error));
  await rescue(site, assignment.taskId);
  hold(site, assignment);
  let result = await runCoder(resources, assignment, prompt, feed).catch(stopped);
  const ending = result.coded?.ending;
  if (ending?.kind === 'fault') ending.fault.hint = onWorker(site, ending.fault.hint);
  try {
    const captured = await handIn(site, resources, assignment, ending?.kind === 'finished').catch((error: unknown) => {
      // The step was stopped during the pre-commit hook, so hand in the work without it.
      if (resources.signal.aborted) return handIn(site, resources, assignment, false);
      throw error;
    });
    letGo(site, assignment.taskId);
    result = { ...result, captured };
  } catch (error) {
    result = failure(site, error);
  }
  return { ...result, logs: takeLogs(site, assignment) };
}

function carryOut(site: Site, order: Order, dir: string, { feed, signal }: WorkerStep): Promise<Partial<Report>> {
  const setup = order.kind === 'code' ? order.assignment.task.setup : order.setup;
  feed.hideCopies(site.repository.root, setup.protocol.copy);
  if (order.kind === 'check') {
    const resources = workerResources(site, setup, { dir, signal, priority: order.priority }, feed);
    return localExecutor.check(resources, order.request, order.alone).then((checked) => ({ checked }));
  }

  const { taskId, attempt } = order.assignment;
  site.say(`coding ${taskId}, attempt ${attempt}`);
  const stop = new AbortController();
  const resources = workerResources(
    site,
    setup,
    { dir, signal: AbortSignal.any([signal, stop.signal]), priority: 0 },
    feed,
  );
  const earlier = coders.get(taskId);
  earlier?.stop.abort();
  const ended = Promise.allSettled([earlier?.ended])
    .then(() => code(site, resources, order, feed))
    .finally(() => coders.get(taskId)?.stop === stop && coders.delete(taskId));
  coders.set(taskId, { stop, ended });
  return ended.then((result) => (stop.signal.aborted ? {} : result));
}

/** Carries out an order with the code that runs it locally. Gives the commit of the report, or null for none. */
export async function perform(site: Site, step: WorkerStep): Promise<string | null> {
  const { ticket, feed } = step;
  const order = (await site.remote.readOrder(ticket.key, ticket.order)) as Order;
  const dir = join(stepsFolder(site), randomUUID());
  try {
    const result = await carryOut(site, order, dir, step).catch((error: unknown) =>
      step.signal.aborted ? {} : failure(site, error),
    );
    if (!step.isOurs() || Object.keys(result).length === 0) return null;
    const report: Report = { ...result, progress: feed.progress(), notes: [...feed.notes], usage: feed.usage };
    const commit = await site.remote.pack(dir, report, report.captured?.work?.commit ?? null);
    await site.remote.sendReport(ticket.key, ticket.order, commit);
    return commit;
  } finally {
    await clearStep(site, dir);
  }
}
