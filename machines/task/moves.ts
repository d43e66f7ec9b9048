import type { Untimed } from '../messages.js';
import { accepts, stateName, type Snapshot } from '../step.js';
import type { TaskEvent } from './context.js';

export type Action = 'authorize' | 'propose' | 'land' | 'retry' | 'claim' | 'cancel' | 'revoke' | 'abandon';

function probes({ context: { version } }: Snapshot<'task'>): Record<Action, Untimed<TaskEvent>> {
  const rerun = { jobId: '', version, via: 'cli' as const };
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
export function acceptedMoves(task: Snapshot<'task'>, at: number): (Action | 'replace_spec')[] {
  return Object.entries(probes(task)).flatMap(([action, event]): (Action | 'replace_spec')[] => {
    if (accepts('task', task, { ...event, at })) return [action as Action];
    return event.type === 'retry' && accepts('task', task, { ...event, specReplaced: true, at })
      ? ['replace_spec']
      : [];
  });
}

/** The task is for an outside worker, and an offer may come without anyone else's move. */
export function mayBeOffered({ value, context }: Snapshot<'task'>): boolean {
  const settled = /^(outside\.claimed|learning|delivering|stopping|halted|unmerged|done|cancelled|abandoned)/;
  return context.version.external && !settled.test(stateName(value));
}

export interface Why {
  code: string;
  message: string;
  hint: string;
}

/** Says why the task machine does not accept a move. */
export function whyRefused(task: Snapshot<'task'>, action: Action, at: number): Why {
  const { id, plan, streak, landing } = task.context;
  const state = stateName(task.value);
  const moves = acceptedMoves(task, at);
  if (state === 'halted.blocker' && (action === 'authorize' || action === 'propose' || action === 'land')) {
    return {
      code: 'blocker_not_overridable',
      message: `${id} was judged and rejected, and nothing overrides a blocker.`,
      hint: 'Retry with guidance or a corrected spec, or fix the work on its branch and retry.',
    };
  }
  if (action === 'claim' && state === 'outside.claimed')
    return { code: 'already_claimed', message: `Another worker has claimed ${id}.`, hint: 'Claim another task.' };
  if (action === 'claim' || action === 'revoke') {
    const why = task.context.version.external ? `it is ${state}` : 'its coder is not `agent: external`';
    return {
      code: action === 'claim' ? 'not_offered' : 'not_claimed',
      message: `${id} ${action === 'claim' ? 'is not on offer' : 'has no outside worker'}: ${why}.`,
      hint: `See \`signalbox task show ${id}\`.`,
    };
  }
  if (state === 'halted.escalate') {
    return {
      code: 'awaiting_authorization',
      message: `${id} waits for a person's decision.`,
      hint: `A person runs \`signalbox authorize ${id}\` in a terminal.`,
    };
  }
  if (action === 'retry' && moves.includes('replace_spec')) {
    return {
      code: 'blind_retry',
      message: `${id} has ended in the same halt ${streak?.count} times in a row.`,
      hint: `Replace the spec, or have a person pass --force${state === 'halted.blocker' ? '' : ', or wait ten minutes'}.`,
    };
  }
  if (moves.includes('cancel') || state === 'stopping') {
    return { code: 'task_running', message: `${id} is still running.`, hint: 'Wait for its job to end, or cancel it.' };
  }
  if (plan && (action === 'land' || landing)) {
    const hint = `Use \`signalbox land ${plan.name}\` to land the plan, or edit the task there and run the plan again.`;
    return { code: 'part_of_plan', message: `${id} is ${state} and belongs to the plan ${plan.name}.`, hint };
  }
  return {
    code: action === 'authorize' || action === 'propose' ? 'nothing_to_authorize' : 'move_not_accepted',
    message: `${id} is ${state}, which does not accept ${action}.`,
    hint:
      moves.length > 0
        ? `It accepts: ${moves.join(', ')}.`
        : 'Nothing is left to do for it. Start a new task for more work.',
  };
}
