import { haltOfFault } from './halts.js';
import type { Untimed } from './messages.js';
import type { PlanContext, TaskReport } from './plan/context.js';
import type { QueueEvent } from './queue/context.js';
import type { Fault } from './schemas.js';
import type { TaskContext } from './task/context.js';
import { NO_DELIVERY, type Outcome, type Standing } from './task/outcome.js';

// What the others are told for a machine whose record is lost, since it can no longer speak for itself.

const LOST = 'record_lost';

export const isLost = (outcome: Outcome | null): boolean => outcome?.halt?.reason === LOST;

export function lostOutcome(fault: Fault): Outcome {
  const unknown = { attempts: null, delivery: NO_DELIVERY, criteria: [], tasks: [] };
  return { status: 'failed', exitCode: 1, halt: haltOfFault({ ...fault, reason: LOST }, 'pre'), ...unknown };
}

export function lostReport(last: TaskReport): TaskReport {
  return { ...last, state: 'halted.environment_error', status: 'errored', busy: false };
}

export function lostPlanEnded(jobId: string): Untimed<QueueEvent> {
  return { type: 'plan.ended', jobId, status: 'failed', complete: false, delivery: NO_DELIVERY };
}

/** The train whose news a task or a plan waits for. */
export function trainOf({ state, context: { version } }: Standing<TaskContext | PlanContext>): string | null {
  if (state === 'landing') return version?.base ?? null;
  return state === 'delivering.onTrain' || state === 'updating' ? (version?.target ?? null) : null;
}
