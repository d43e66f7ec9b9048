import { lastJudgement } from '../../../machines/task/context.js';
import { saveOnBranch } from '../../git/branches.js';
import { findRevision } from '../../git/commits.js';
import { checkOut, removeUntracked } from '../../work/worktree/checkout.js';
import { holdsWork } from '../../work/worktree/pool.js';
import type { Effect } from '../runtime.js';
import { toolsOf } from './shared/tools.js';

/** A stopped task keeps a worktree of its work, where a person can look at it or fix it. */
export const keepWorktree: Effect<'task'> = async (run) => {
  const { id, context } = run;
  const { resources, task } = await toolsOf(run);
  const { pool, git } = resources;
  let work = context.work.saved;
  const held = pool.ownedBy(id);
  if (held && holdsWork(held)) return { type: 'worktree.kept', path: held.path, work };
  if (!work || !task.isolated) {
    pool.release(id);
    return null;
  }

  // If a rework failed, the branch holds the failed work. Put it back on the work that passed.
  const tip = await findRevision(git, `refs/heads/${work.branch}`);
  if (tip && tip.tree !== work.tree && tip.tree === lastJudgement(context)?.tree) {
    work = { ...work, branch: await saveOnBranch(git, id, work.branch, work.commit) };
  }
  const worktree = pool.lease('coder', id, resources.setup.home, work.commit);
  await removeUntracked(resources, worktree, await checkOut(resources, worktree, work.commit));
  pool.update(worktree, { commit: work.commit, stage: 'kept', prepared: null });
  return { type: 'worktree.kept', path: worktree.path, work };
};
