import { haltOfFault } from './halts.js';
import type { Untimed } from './messages.js';
import type { Outcome } from './outcome.js';
import type { TaskReport } from './plan/context.js';
import type { QueueEvent } from './queue/context.js';
import { NO_DELIVERY, type Fault } from './schemas.js';
import { hasTag, stateName } from './states.js';
import { machines, type Snapshot } from './step.js';
import type { Tag } from './tags.js';

// What the others are told for a machine whose record is lost, since it can no longer speak for itself.

export const isLost = (outcome: Outcome | null): boolean => outcome?.halt?.reason === 'record_lost';

export function outcomeOfFault(fault: Fault): Outcome {
  const unknown = { attempts: null, delivery: NO_DELIVERY, criteria: [], tasks: [] };
  return { status: 'failed', exitCode: 1, halt: haltOfFault(fault, 'pre'), ...unknown };
}

export function lostReport(last: TaskReport): TaskReport {
  return { ...last, status: 'errored', busy: false, escalated: false };
}

export function lostPlanEnded(jobId: string): Untimed<QueueEvent> {
  return { type: 'plan.ended', jobId, status: 'failed', complete: false, delivery: NO_DELIVERY };
}

/** The train whose news a task or a plan waits for. */
export function trainOf(kind: 'task' | 'plan', { value, context }: Snapshot<'task' | 'plan'>): string | null {
  const waitsFor = (tag: Tag): boolean => hasTag(machines[kind], stateName(value), tag);
  if (waitsFor('onBaseTrain')) return context.version?.base ?? null;
  return waitsFor('onTargetTrain') ? (context.version?.target ?? null) : null;
}
