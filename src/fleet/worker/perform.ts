import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { faultOf } from '../../work/fault.js';
import { localExecutor } from '../../work/local-executor.js';
import type { Resources } from '../../work/resources.js';
import type { Order, StepReport, Ticket } from '../messages.js';
import { pushWork, prepareAndCode, takeLogs } from './code.js';
import type { StepLog } from './step-log.js';
import { clearStep, markUnpushed, unmarkUnpushed, pushLeftoverWork, stepsFolder } from './leftovers.js';
import { workerResources } from './resources.js';
import { onWorker, type WorkerHost } from './host.js';

export interface WorkerStep {
  ticket: Ticket;
  stepLog: StepLog;
  signal: AbortSignal;
  /** False once the step has gone to another worker, or is about to. */
  isOurs: () => boolean;
}

/** The running coder of each task. After a network outage, Temporal may give this worker a step that it is still running. */
const coders = new Map<string, { stop: AbortController; ended: Promise<unknown> }>();

function failure(host: WorkerHost, error: unknown): Partial<StepReport> {
  const { type, reason, hint, stack } = faultOf(error);
  if (stack) host.say(stack);
  return { fault: { reason, hint: onWorker(host, hint), internal: type === 'internal_error' } };
}

async function code(
  host: WorkerHost,
  resources: Resources,
  order: Order & { kind: 'code' },
  stepLog: StepLog,
): Promise<Partial<StepReport>> {
  const { assignment, prompt } = order;
  const stopped = (error: unknown): Partial<StepReport> => (resources.signal.aborted ? {} : failure(host, error));
  await pushLeftoverWork(host, assignment.taskId);
  markUnpushed(host, assignment);
  let result = await prepareAndCode(resources, assignment, prompt, stepLog).catch(stopped);
  const ending = result.coded?.ending;
  if (ending?.kind === 'fault') ending.fault.hint = onWorker(host, ending.fault.hint);
  try {
    const captured = await pushWork(host, resources, assignment, ending?.kind === 'finished').catch(
      (error: unknown) => {
        // The step was stopped during the pre-commit hook, so hand in the work without it.
        if (resources.signal.aborted) return pushWork(host, resources, assignment, false);
        throw error;
      },
    );
    unmarkUnpushed(host, assignment.taskId);
    result = { ...result, captured };
  } catch (error) {
    result = failure(host, error);
  }
  return { ...result, logs: takeLogs(host, assignment) };
}

function carryOut(
  host: WorkerHost,
  order: Order,
  dir: string,
  { stepLog, signal }: WorkerStep,
): Promise<Partial<StepReport>> {
  const setup = order.kind === 'code' ? order.assignment.task.setup : order.setup;
  stepLog.hideCopies(host.repository.root, setup.protocol.copy);
  if (order.kind === 'check') {
    const resources = workerResources(host, setup, { dir, signal, priority: order.priority }, stepLog);
    return localExecutor.check(resources, order.request, order.alone).then((checked) => ({ checked }));
  }

  const { taskId, attempt } = order.assignment;
  host.say(`coding ${taskId}, attempt ${attempt}`);
  const stop = new AbortController();
  const resources = workerResources(
    host,
    setup,
    { dir, signal: AbortSignal.any([signal, stop.signal]), priority: 0 },
    stepLog,
  );
  const earlier = coders.get(taskId);
  earlier?.stop.abort();
  const ended = Promise.allSettled([earlier?.ended])
    .then(() => code(host, resources, order, stepLog))
    .finally(() => coders.get(taskId)?.stop === stop && coders.delete(taskId));
  coders.set(taskId, { stop, ended });
  return ended.then((result) => (stop.signal.aborted ? {} : result));
}

/** Carries out an order with the code that runs it locally. Gives the commit of the report, or null for none. */
export async function perform(host: WorkerHost, step: WorkerStep): Promise<string | null> {
  const { ticket, stepLog } = step;
  const order = (await host.remote.readOrder(ticket.key, ticket.order)) as Order;
  const dir = join(stepsFolder(host), randomUUID());
  try {
    const result = await carryOut(host, order, dir, step).catch((error: unknown) =>
      step.signal.aborted ? {} : failure(host, error),
    );
    if (!step.isOurs() || Object.keys(result).length === 0) return null;
    const report: StepReport = {
      ...result,
      progress: stepLog.progress(),
      notes: [...stepLog.notes],
      usage: stepLog.usage,
    };
    const commit = await host.remote.pack(dir, report, report.captured?.work?.commit ?? null);
    await host.remote.sendReport(ticket.key, ticket.order, commit);
    return commit;
  } finally {
    await clearStep(host, dir);
  }
}
