import { setTimeout as sleep } from 'node:timers/promises';
import type { ApplicationFailure, WorkflowHandle } from '@temporalio/client';
import ms from 'ms';
import { haltReasonOf, type HaltReason } from '../../machines/halt-reasons.js';
import { FaultError, messageOf } from '../system/errors.js';
import { liveWorkers, outageOf, withCallDeadline } from './connection.js';
import type { SentStep } from './sent-steps.js';
import type { FleetLink } from './link.js';
import { commitId, progressSchema, type StepProgress } from './messages.js';
import { MOST_TRIES, WORKFLOW } from './ticket.js';

const LOOK_MS = 2000;
const RECALL_LOOK_MS = 250;
const MOST_WORKFLOW_TASK_MS = 10_000;
/** Temporal's numbers for an activity that a worker has: started, and started with a cancel requested. */
const ON_A_WORKER = [2, 3];

export interface Watcher {
  signal: AbortSignal;
  onProgress: (progress: StepProgress) => void;
  onWait: (line: string) => void;
}

/** Why a step is not running. If the reason has a `fault`, the task halts with it after `wait_timeout`. */
interface Wait {
  line: string;
  fault?: { reason: HaltReason; remedy: string };
}

/** Starts the workflow unless its id has been used, so that a second call re-attaches. */
async function start({ client, sdk }: FleetLink, { workflowId, ticket, fleet }: SentStep): Promise<void> {
  try {
    await withCallDeadline(client, () =>
      client.workflow.start(WORKFLOW, {
        workflowId,
        taskQueue: fleet.task_queue,
        args: [ticket],
        workflowIdReusePolicy: 'REJECT_DUPLICATE',
        workflowTaskTimeout: Math.min(fleet.worker_timeout, MOST_WORKFLOW_TASK_MS),
      }),
    );
  } catch (error) {
    if (!(error instanceof sdk.load('@temporalio/client').WorkflowExecutionAlreadyStartedError)) throw error;
  }
}

/** Null when no worker has the step. */
async function runningActivity(
  { client, sdk }: FleetLink,
  handle: WorkflowHandle,
): Promise<{ progress?: StepProgress } | null> {
  const [activity] = (await withCallDeadline(client, () => handle.describe())).raw.pendingActivities ?? [];
  if (!ON_A_WORKER.includes(activity?.state ?? 0)) return null;
  const [payload] = activity?.heartbeatDetails?.payloads ?? [];
  const details: unknown = payload && sdk.load('@temporalio/client').defaultPayloadConverter.fromPayload(payload);
  return { progress: progressSchema.safeParse(details).data };
}

async function waitForWorker({ client, fleet }: FleetLink): Promise<Wait> {
  if ((await liveWorkers(client, fleet)).length > 0) return { line: 'waiting for a free worker' };
  const remedy = 'Start `signalbox worker` in a clone of this repository';
  return { line: `waiting for a worker to join ${fleet.task_queue}`, fault: { reason: 'fleet_no_worker', remedy } };
}

function faultOfWorkflow({ sdk }: FleetLink, failure: Error): FaultError {
  const { ApplicationFailure, ActivityFailure } = sdk.load('@temporalio/client');
  if (!(failure.cause instanceof ActivityFailure))
    return new FaultError('fleet_step_ended', `The step was ended in Temporal: ${messageOf(failure.cause)}. Retry.`);
  const cause = failure.cause.cause as ApplicationFailure;
  if (cause instanceof ApplicationFailure && cause.nonRetryable)
    return new FaultError(haltReasonOf(cause.type ?? ''), cause.message);
  const hint = `${MOST_TRIES} workers in a row were lost on one step (${messageOf(cause)}). Look at their output, then retry.`;
  return new FaultError('fleet_worker_lost', hint);
}

/** Runs a step to its end, through outages, and gives the commit of its report. */
export async function followStep(
  link: FleetLink,
  entry: SentStep,
  { signal, onProgress, onWait }: Watcher,
): Promise<string> {
  const { client, fleet, sdk } = link;
  const { WorkflowFailedError, WorkflowNotFoundError } = sdk.load('@temporalio/client');
  const handle = client.workflow.getHandle(entry.workflowId);
  const done = new AbortController();
  const pause = (): Promise<null> => sleep(LOOK_MS, null, { signal });
  let result: Promise<unknown> | null = null;
  let said: string | undefined;
  let troubleSince: number | null = null;
  try {
    for (;;) {
      let wait: Wait | null = null;
      try {
        signal.throwIfAborted();
        if (!result) await start(link, entry);
        result ??= client.withAbortSignal(done.signal, () => handle.result());
        const report = await Promise.race([result, pause()]);
        if (report !== null) return commitId.parse(report);
        const running = await runningActivity(link, handle);
        if (running?.progress) onProgress(running.progress);
        if (!running) wait = await waitForWorker(link);
      } catch (error) {
        signal.throwIfAborted();
        if (error instanceof WorkflowFailedError) throw faultOfWorkflow(link, error);
        result = null;
        // If the server has lost the workflow, as with its database, the next round starts it again.
        const cause = error instanceof WorkflowNotFoundError ? 'it has lost the step' : outageOf(error, fleet.address);
        const fault = { reason: 'fleet_unreachable', remedy: 'Start it, or correct `fleet.address`' } as const;
        wait = { line: `waiting for the Temporal server at ${fleet.address} (${cause})`, fault };
        await pause();
      }

      const about = wait?.fault?.reason ?? wait?.line;
      if (wait && about !== said) onWait(wait.line);
      said = about;
      // Counted from when the trouble was first seen, so that a laptop that wakes from sleep does not give up at once.
      troubleSince = wait?.fault ? (troubleSince ?? Date.now()) : null;
      if (wait?.fault && Date.now() - (troubleSince ?? 0) >= fleet.wait_timeout) {
        const hint = `Gave up ${wait.line} after fleet.wait_timeout (${ms(fleet.wait_timeout)}).`;
        throw new FaultError(wait.fault.reason, `${hint} ${wait.fault.remedy}, then retry.`);
      }
    }
  } finally {
    done.abort();
  }
}

/** Asks a step to stop. False if it has already ended or the server is down, which is no error. */
export function cancelStep({ client }: FleetLink, { workflowId }: SentStep): Promise<boolean> {
  return withCallDeadline(client, () => client.workflow.getHandle(workflowId).cancel()).then(
    () => true,
    () => false,
  );
}

/** Stops a step, and waits a while for its worker to hand in what it has. False if a worker may still be at it. */
export async function cancelAndWait(link: FleetLink, entry: SentStep): Promise<boolean> {
  const handle = link.client.workflow.getHandle(entry.workflowId);
  const deadline = Date.now() + 2 * link.fleet.worker_timeout;
  await cancelStep(link, entry);
  try {
    while (await runningActivity(link, handle)) {
      if (Date.now() > deadline) return false;
      await sleep(RECALL_LOOK_MS);
    }
    return true;
  } catch (error) {
    return error instanceof link.sdk.load('@temporalio/client').WorkflowNotFoundError;
  }
}
