import * as z from 'zod/mini';
import type { Removed } from '../../../machines/plan/context.js';
import { text } from '../../../machines/schemas.js';
import type { SavedWork } from '../../../machines/task/parts.js';
import { saveOnBranch } from '../../git/branches.js';
import { findRevision, tipOf, type Revision } from '../../git/commits.js';
import type { Git } from '../../git/git.js';
import { locateWork } from '../../git/task-commits.js';
import { once } from '../../work/once.js';
import type { Effect } from '../runtime.js';
import { finishedTasks, workOf, type Finished } from './contents.js';
import { planTools } from './shared.js';
import { findUndone } from './undone.js';

const revisionSchema = z.object({ commit: text, tree: text });

/** Gives work its branch back, which was deleted when it landed. The commit that was judged is preferred. */
async function rescue(git: Git, { task, work }: Finished): Promise<SavedWork | null> {
  for (const commit of [task.work.saved?.commit, work?.commit]) {
    const [found, parent] = commit
      ? await Promise.all([findRevision(git, commit), findRevision(git, `${commit}^`)])
      : [];
    if (found && parent)
      return { ...found, start: parent.commit, branch: await saveOnBranch(git, task.identity.id, null, found.commit) };
  }
  return null;
}

async function findRemoved(
  git: Git,
  tasks: Finished[],
  branch: string,
  holders: Map<string, string>,
): Promise<Removed[]> {
  const removed: Removed[] = [];
  for (const each of tasks)
    if (each.work && !holders.has(each.work.id))
      removed.push({ name: each.name, branch, work: await rescue(git, each) });
  return removed;
}

export const confirm: Effect<'plan'> = async (run) => {
  const { resources, base, target } = planTools(run);
  const { git } = resources;
  const tasks = finishedTasks(run.runtime.engine, run.context);
  const landed = tasks.filter(({ onBase }) => onBase);
  const final = landed.length === tasks.length ? base : target;
  const locate = (some: Finished[], tip: Revision): Promise<Map<string, string>> => locateWork(git, workOf(some), tip);

  // The integration branch may still have what was landed from it and then taken off the base.
  if (final !== base && landed.length > 0) {
    const removed = await findRemoved(git, landed, base, await locate(landed, await tipOf(git, base)));
    if (removed.length > 0) return { type: 'confirmed', removed, undone: [] };
  }
  // After a crash, the checks that are under way belong to this commit.
  const tip = await once(resources, 'tip', revisionSchema, () => tipOf(git, final));
  const holders = await locate(tasks, tip);
  const removed = await findRemoved(git, tasks, final, holders);
  if (removed.length > 0) return { type: 'confirmed', removed, undone: [] };

  const undone = await findUndone(resources, tasks, holders, tip);
  // The branch may have been reset while the criteria ran.
  const now = await tipOf(git, final);
  const since = now.commit === tip.commit ? [] : await findRemoved(git, tasks, final, await locate(tasks, now));
  return { type: 'confirmed', removed: since, undone };
};
