import { proxyActivities } from '@temporalio/workflow';
import type { Ticket } from './messages.js';
import { MOST_TRIES, type Activities } from './ticket.js';

/** One step on one worker, and on another if that one is lost. What follows is for the supervisor's machines to say. */
export function signalboxStep(ticket: Ticket): Promise<string> {
  return proxyActivities<Activities>({
    taskQueue: ticket.queue,
    priority: { priorityKey: ticket.urgent ? 1 : 3 },
    heartbeatTimeout: ticket.workerTimeoutMs,
    // The worker holds the protocol's deadlines, and Temporal wants one too.
    startToCloseTimeout: '30 days',
    // A cancelled coder has work to hand in.
    cancellationType: 'WAIT_CANCELLATION_COMPLETED',
    retry: { maximumAttempts: MOST_TRIES, initialInterval: '1s', backoffCoefficient: 1 },
  }).perform(ticket);
}
