import type { Why } from '../moves.js';
import { stateName } from '../states.js';
import type { Snapshot } from '../step.js';
import type { TaskEvent } from './events.js';
import { acceptedMoves } from './moves.js';
import { taskIs } from './outcome.js';

/** Says why the task machine does not accept a move. */
export function whyTaskRefuses(task: Snapshot<'task'>, action: TaskEvent['type'], at: number): Why {
  return { ...explain(task, action, at), about: { task: task.context.identity.id } };
}

function explain(task: Snapshot<'task'>, action: TaskEvent['type'], at: number): Why {
  const {
    identity: { id, plan },
    memory: { streak },
    run: { halt },
    delivery: { landing },
  } = task.context;
  const isBlocker = halt?.halt_type === 'blocker';
  const state = stateName(task.value);
  const moves = acceptedMoves(task, at);
  if (isBlocker && (action === 'authorize' || action === 'propose' || action === 'land')) {
    return {
      code: 'blocker_not_overridable',
      message: `${id} was judged and rejected, and nothing overrides a blocker.`,
      hint: 'Retry with guidance or a corrected spec, or fix the work on its branch and retry.',
    };
  }
  if (action === 'claim' && moves.includes('revoke'))
    return { code: 'already_claimed', message: `Another worker has claimed ${id}.`, hint: 'Claim another task.' };
  if (action === 'claim' || action === 'revoke') {
    const why = task.context.version.external ? `it is ${state}` : 'its coder is not `agent: external`';
    return {
      code: action === 'claim' ? 'not_offered' : 'not_claimed',
      message: `${id} ${action === 'claim' ? 'is not on offer' : 'has no outside worker'}: ${why}.`,
      hint: `See \`signalbox task show ${id}\`.`,
    };
  }
  if (taskIs(state, 'escalated')) {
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
      hint: `Replace the spec, or have a person pass --force${isBlocker ? '' : ', or wait ten minutes'}.`,
    };
  }
  if (!taskIs(state, 'resting')) {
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
