import type { Untimed } from '../messages.js';
import type { Destination } from '../plan/context.js';
import { stateName } from '../states.js';
import { accepts, step, type Snapshot } from '../step.js';
import { deliveryOf } from './context.js';
import type { TaskEvent } from './events.js';
import { taskIs } from './outcome.js';

export type TaskAction = 'authorize' | 'propose' | 'land' | 'retry' | 'claim' | 'cancel' | 'revoke' | 'abandon';

function probes({ context: { version } }: Snapshot<'task'>): Record<TaskAction, Untimed<TaskEvent>> {
  const rerun = { jobId: '', version, by: 'person' as const };
  return {
    authorize: { type: 'authorize', decision: 'proceed', jobId: '' },
    propose: { type: 'propose', proposal: { validator_id: '', decision: 'proceed', justification: '' } },
    land: { type: 'land', ...rerun },
    retry: { type: 'retry', ...rerun, freshStart: false, force: false, specReplaced: false },
    claim: { type: 'claim', key: '', worker: null, leaseMs: 0 },
    cancel: { type: 'cancel' },
    revoke: { type: 'revoke' },
    abandon: { type: 'abandon' },
  };
}

/** The moves that the task machine accepts now, the likeliest first. `replace_spec` stands in for a blind retry. */
export function acceptedMoves(task: Snapshot<'task'>, at: number): (TaskAction | 'replace_spec')[] {
  return Object.entries(probes(task)).flatMap(([action, event]): (TaskAction | 'replace_spec')[] => {
    if (accepts('task', task, { ...event, at })) return [action as TaskAction];
    return event.type === 'retry' && accepts('task', task, { ...event, specReplaced: true, at })
      ? ['replace_spec']
      : [];
  });
}

/** The task is for an outside worker, and an offer may come without anyone else's move. */
export function mayBeOffered({ value, context }: Snapshot<'task'>): boolean {
  return context.version.external && taskIs(stateName(value), 'beforeAttempt');
}

/** Where the run that an event starts would put the work. Null if it starts none, as a signature on kept work does. */
export function runStartedBy(task: Snapshot<'task'>, event: TaskEvent): Destination | null {
  const after = step('task', task, event)?.snapshot.context;
  if (!after || after.identity.jobs.length === task.context.identity.jobs.length) return null;
  return { base: after.version.base, target: after.version.target, delivery: deliveryOf(after) };
}
