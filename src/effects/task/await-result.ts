import type { Effect } from '../runtime.js';
import { addToAttempt } from './shared/attempts.js';
import { sleepUntil } from './sleep.js';

export const awaitResult: Effect<'task'> = async (run) => {
  await sleepUntil(run.context.ledger.executions.at(-1)?.expiresAt ?? 0, run.signal);
  addToAttempt(run, { ending: 'agent_timeout' });
  const detail = 'The worker handed in nothing within its lease of agent_timeout.';
  return { type: 'coded', ending: { kind: 'unfinished', reason: 'agent_timeout', detail }, checkpoint: null };
};
