import { writeFileSync } from 'node:fs';
import { basename } from 'node:path';
import ms from 'ms';
import { FaultError } from '../../system/errors.js';
import { coderWorktree } from '../../work/agent/code.js';
import { toolsOf } from '../resources.js';
import type { Effect } from '../runtime.js';
import { acquireSlot, sleepUntil } from './code.js';
import { addToAttempt, assignmentOf, attemptFile } from './shared/attempts.js';
import { promptOf } from './shared/prompt.js';

const OFFER_MS = ms('24h');

/** The engine cannot end an outside worker, so each execution has a worktree that nobody else ever gets. */
export const offer: Effect<'task'> = async (run) => {
  const { id, context } = run;
  const tools = await toolsOf(run);
  const { task, resources } = tools;
  await acquireSlot(run);
  const name = `${id}-${basename(run.dir)}`;
  if (resources.pool.ownedBy(id)?.name !== name) {
    resources.pool.release(id);
    resources.pool.leaseOnce(name, id, resources.setup.home);
  }
  const worktree = await coderWorktree(resources, assignmentOf(context, task));
  resources.pool.update(worktree, { stage: 'used' });
  writeFileSync(attemptFile(run, 'prompt.md'), resources.redactor()(promptOf(run, tools)));
  resources.log([`waiting for an outside worker to call claim_task for ${id}`]);
  return { type: 'offered', worktree: worktree.path };
};

export const awaitClaim: Effect<'task'> = async ({ context, signal }) => {
  await sleepUntil(context.offeredAt + OFFER_MS, signal);
  throw new FaultError('unclaimed', 'No worker claimed the task within 24 hours. Start one, then retry.');
};

export const awaitResult: Effect<'task'> = async (run) => {
  await sleepUntil(run.context.executions.at(-1)?.expiresAt ?? 0, run.signal);
  addToAttempt(run, { ending: 'agent_timeout' });
  const detail = 'The worker handed in nothing within its lease of agent_timeout.';
  return { type: 'coded', ending: { kind: 'unfinished', reason: 'agent_timeout', detail }, checkpoint: null };
};
