/** A state that a machine entered, and the event that took it there. */
interface Visit {
  state: string;
  event: string;
}

const BY_EVENT: Record<string, string> = {
  retry: 'retried',
  reopen: 'run again by its plan',
  revoke: 'taken back from its worker',
  integrated: 'reached the base branch',
};

const BY_STATE: Record<string, string> = {
  waiting: 'hit a usage limit, and waits',
  cancelled: 'cancelled',
  abandoned: 'abandoned',
  'done.merged': 'landed',
  'done.already_satisfied': 'done: its criteria hold with no change',
  'done.no_changes': 'the coder changed nothing',
  'done.pushed': 'pushed',
  'done.pull_request': 'pull request opened',
  'done.in_checkout': 'left as edits in the checkout',
};

/** What a task's step means to a person, or null for a routine one. */
export function tellStep({ state, event }: Visit): string | null {
  const [group, leaf] = state.split('.');
  if (event === 'upgraded') return null;
  if (event === 'authorize') return group === 'halted' ? 'refused by a person' : 'authorized by a person';
  // A history of format 1 goes straight to the attempt.
  const startsAttempt = ['awaitingSlot', 'coding', 'outside.readying'].includes(state);
  if (startsAttempt && (event === 'judged' || event === 'diagnosed')) return 'sent back to the coder for a repair';
  if (startsAttempt && event === 'captured') return 'the coder did not finish, and is started again';
  if (state === 'pending' && event === 'bounced')
    return 'clashes with what has landed: sent back to the coder on the new tip';
  if (state === 'done.kept') return event === 'landed' ? 'landed on the integration branch' : 'kept on its branch';
  if (group === 'halted') return `halted as ${leaf}`;
  if (group === 'unmerged') return `could not be delivered (${leaf})`;
  return BY_EVENT[event] ?? BY_STATE[state] ?? null;
}
