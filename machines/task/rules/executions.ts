import { audit } from '../../messages.js';
import type { Why } from '../../moves.js';
import type { TaskContext } from '../context.js';
import type { EventOf, TaskEvent } from '../events.js';
import type { Execution } from '../parts.js';
import type { TaskUpdate } from './update.js';

export function openExecution(task: TaskContext, event: EventOf<'claim'>): TaskUpdate {
  const { key, worker, leaseMs, at } = event;
  const execution = {
    key,
    worker,
    attempt: task.ledger.attempts,
    worktree: task.work.worktree ?? '',
    expiresAt: at + leaseMs,
  };
  return {
    set: { ledger: { executions: [...task.ledger.executions, { ...execution, ended: null }] } },
    say: [audit('task_claimed', { worker, attempt: task.ledger.attempts })],
  };
}

/** However the lease ends, its capability ends with it. */
export function closeExecution(task: TaskContext, event: TaskEvent): TaskUpdate {
  const ended = event.type === 'hand_in' ? 'handed_in' : event.type === 'coded' ? 'expired' : 'revoked';
  return {
    set: { ledger: { executions: task.ledger.executions.map((each) => ({ ...each, ended: each.ended ?? ended })) } },
    say: [audit('execution_ended', { ended })],
  };
}

/** Null while it is live. The clock decides, whether or not the timer has fired yet. */
export const endOf = ({ ended, expiresAt }: Execution, at: number): Execution['ended'] =>
  ended ?? (at >= expiresAt ? 'expired' : null);

export const holdsLease = (task: TaskContext, key: string, at: number): boolean =>
  task.ledger.executions.some((each) => each.key === key && endOf(each, at) === null);

const CLAIM_AGAIN = 'Stop working: it can no longer change the outcome, and its work is kept. Claim a task to go on.';

export const WHY_ENDED: Record<NonNullable<Execution['ended']>, Why> = {
  expired: { code: 'capability_expired', message: 'This lease has run out.', hint: CLAIM_AGAIN },
  revoked: { code: 'capability_revoked', message: 'This capability was revoked.', hint: CLAIM_AGAIN },
  handed_in: {
    code: 'already_handed_in',
    message: 'This execution has handed in its result, which cannot be changed.',
    hint: 'Claim the task again if it is offered for another attempt.',
  },
};
