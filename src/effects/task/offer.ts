import { writeFileSync } from 'node:fs';
import { basename } from 'node:path';
import { coderWorktree } from '../../work/agent/code.js';
import type { Effect } from '../runtime.js';
import { assignmentOf, attemptFile } from './shared/attempts.js';
import { promptOf } from './shared/prompt.js';
import { toolsOf } from './shared/tools.js';
import { acquireSlot } from './take-slot.js';

/** Offers the task in a new worktree that is never reused: the engine cannot stop an outside worker from writing to it. */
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
