import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { NativeConnection, Worker, WorkerOptions, WorkflowBundle } from '@temporalio/worker';
import type { FleetSettings } from '../../config/protocol.js';
import { messageOf, Refusal } from '../../system/errors.js';
import { connectionOptions } from '../connection.js';
import type { Sdk } from '../sdk.js';
import { queueOf } from '../ticket.js';
import { activitiesOf, HEARTBEAT_MS } from './activities.js';
import type { WorkerHost } from './host.js';

/** Kept low: a worker that hangs keeps its polls open, and a step given to one is stuck until `worker_timeout`. */
const MOST_POLLS = 2;

/** The workflow must be bundled with the very SDK that runs it, wherever that is installed. */
function bundleWorkflow(sdk: Sdk): Promise<WorkflowBundle> {
  const { bundleWorkflowCode, Runtime } = sdk.load('@temporalio/worker');
  const installed = join(dirname(sdk.resolve('@temporalio/workflow/package.json')), '../..');
  return bundleWorkflowCode({
    workflowsPath: fileURLToPath(new URL('./fleet-workflow.js', import.meta.url)),
    logger: Runtime.instance().logger,
    webpackConfigHook: ({ resolve, ...config }) => ({
      ...config,
      resolve: { ...resolve, modules: [installed, ...(resolve?.modules ?? [])] },
    }),
  });
}

/** Temporal's workers for the two queues: one for workflows and coders, one for checks. */
export async function createWorkers(
  sdk: Sdk,
  host: WorkerHost,
  { fleet, concurrency, leaving }: { fleet: FleetSettings; concurrency: number; leaving: AbortSignal },
): Promise<{ workers: Worker[]; connection: NativeConnection }> {
  const { Runtime, DefaultLogger, NativeConnection, Worker } = sdk.load('@temporalio/worker');
  Runtime.install({
    shutdownSignals: [],
    logger: new DefaultLogger('ERROR', ({ message }) => host.say(`Temporal: ${message}`)),
    telemetryOptions: { logging: { filter: { core: 'ERROR', other: 'ERROR' }, forward: {} } },
  });
  const workflowBundle = await bundleWorkflow(sdk);
  const connection = await NativeConnection.connect(connectionOptions(sdk, fleet, host.env)).catch((error: unknown) => {
    const message = `The worker cannot connect to ${fleet.address}: ${messageOf(error)}`;
    throw new Refusal('fleet_unreachable', message, 'Check the server and the TEMPORAL_* variables.');
  });
  const activities = activitiesOf(sdk, host, leaving);
  const settings = (kind: 'code' | 'check', slots: number): WorkerOptions => ({
    ...{ connection, activities, namespace: fleet.namespace, identity: host.name },
    taskQueue: queueOf(fleet.task_queue, kind),
    maxConcurrentActivityTaskExecutions: slots,
    maxConcurrentActivityTaskPolls: Math.min(slots, MOST_POLLS),
    maxHeartbeatThrottleInterval: HEARTBEAT_MS,
    // Draining lets every step end; `leaving` is what cuts them short.
    shutdownGraceTime: '20 days',
  });
  // No cache: Temporal sends a cached workflow back to the same worker, and would wait for it even if it is lost.
  const workflows = { workflowBundle, maxCachedWorkflows: 0, maxConcurrentWorkflowTaskPolls: MOST_POLLS };
  const coders = await Worker.create({ ...settings('code', concurrency), ...workflows });
  return { connection, workers: [coders, await Worker.create(settings('check', host.checkLimit))] };
}
