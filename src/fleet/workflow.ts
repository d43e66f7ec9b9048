import { proxyActivities } from '@temporalio/workflow';
import type { Ticket } from './messages.js';
import { MOST_TRIES, type Activities } from './ticket.js';

/** Runs one step on a worker, and again on another if that one is lost. The supervisor's machines decide what comes next. */
export function signalboxStep(ticket: Ticket): Promise<string> {
  return proxyActivities<Activities>({
    taskQueue: ticket.queue,
    priority: { priorityKey: ticket.urgent ? 1 : 3 },
    heartbeatTimeout: ticket.workerTimeoutMs,
    // Temporal requires a timeout. The real deadlines are the protocol's, which the worker enforces.
    startToCloseTimeout: '30 days',
    // Wait, so that a cancelled coder's worker can hand in its work.
    cancellationType: 'WAIT_CANCELLATION_COMPLETED',
    retry: { maximumAttempts: MOST_TRIES, initialInterval: '1s', backoffCoefficient: 1 },
  }).perform(ticket);
}
