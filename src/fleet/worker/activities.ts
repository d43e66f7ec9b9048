import { build } from '../../system/build.js';
import { FaultError } from '../../system/errors.js';
import { faultOf } from '../../work/fault.js';
import type { Sdk } from '../sdk.js';
import type { Activities } from '../ticket.js';
import { StepLog } from './step-log.js';
import { perform } from './perform.js';
import { onWorker, type WorkerHost } from './host.js';

export const HEARTBEAT_MS = 500;

/** `leaving` stops all steps, so that other workers take them. */
export function activitiesOf(sdk: Sdk, host: WorkerHost, leaving: AbortSignal): Activities {
  const { Context, ApplicationFailure, CancelledFailure } = sdk.load('@temporalio/activity');
  return {
    async perform(ticket) {
      const context = Context.current();
      const stepLog = new StepLog(host.name);
      const signal = AbortSignal.any([context.cancellationSignal, leaving]);
      // Temporal also cancels an activity after giving it to another worker.
      // Only a cancel that was requested still wants a report.
      const isOurs = (): boolean => !signal.aborted || context.cancellationDetails?.cancelRequested === true;
      const beat = (): void => context.heartbeat(stepLog.heartbeat());
      const beating = setInterval(beat, HEARTBEAT_MS);
      beat();
      try {
        if (ticket.version !== build().version) {
          const versions = `it runs Signalbox ${build().version} and the supervisor ${ticket.version}`;
          throw new FaultError('fleet_version_mismatch', `${versions}. Install one version on both, then retry.`);
        }
        const report = await perform(host, { ticket, stepLog, signal, isOurs });
        if (report !== null) return report;
      } catch (error) {
        const { reason, hint } = faultOf(error);
        host.say(hint);
        if (isOurs()) throw ApplicationFailure.nonRetryable(onWorker(host, hint), reason);
      } finally {
        clearInterval(beating);
      }
      host.say(`gave up ${context.info.workflowExecution?.workflowId}`);
      throw isOurs() ? new CancelledFailure('Cancelled') : ApplicationFailure.retryable(`${host.name} left`);
    },
  };
}
