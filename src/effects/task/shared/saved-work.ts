import { existsSync } from 'node:fs';
import type { TaskContext } from '../../../../machines/task/context.js';
import type { SavedWork } from '../../../../machines/task/parts.js';
import { keptRefs, putAside, saveOnBranch } from '../../../git/branches.js';
import { findRevision, makeCommit, mergeTrees, revision, type Revision } from '../../../git/commits.js';
import type { Captured } from '../../../work/executor.js';
import type { Resources } from '../../../work/resources.js';
import { holdsWork } from '../../../work/worktree/pool.js';
import { readWorktree } from '../../../work/worktree/read.js';

/** The work as it is now: the branch's tip, with whatever has been edited in the kept worktree. */
export async function latestWork(resources: Resources, context: TaskContext): Promise<Revision | null> {
  const {
    identity: { id },
    work: { saved: work },
  } = context;
  const { git, pool } = resources;
  const tip = work && (await findRevision(git, `refs/heads/${work.branch}`));
  const worktree = pool.ownedBy(id);
  if (!worktree?.commit || !holdsWork(worktree) || !existsSync(worktree.path)) return tip;
  const { tree } = await readWorktree(resources, worktree);
  const kept = await revision(git, worktree.commit);
  if (tree === kept.tree) return tip ?? (work && kept);
  const edited = { tree, commit: await makeCommit(git, tree, [kept.commit], 'Edits in the kept worktree') };
  if (!tip || tip.commit === kept.commit || tip.tree === tree) return edited;
  const both = await mergeTrees(git, tip.commit, edited.commit);
  return { tree: both.tree, commit: await makeCommit(git, both.tree, [tip.commit, edited.commit], 'Edits by hand') };
}

/** Points the task's branch at a commit. With no commit, earlier work moves from the branch to a kept ref. */
export async function saveWork(
  resources: Resources,
  { identity: { id }, work: { saved: work } }: TaskContext,
  commit: Captured['commit'],
): Promise<SavedWork | null> {
  if (commit) return { ...commit, branch: await saveOnBranch(resources.git, id, work?.branch ?? null, commit.commit) };
  if (work) await putAside(resources.git, id, work.branch, keptRefs(id));
  return null;
}

/** Moves all of a task's work under `prefix`, edits in its kept worktree included, and frees that worktree. */
export async function putWorkAside(resources: Resources, context: TaskContext, prefix: string): Promise<void> {
  const { id } = context.identity;
  const latest = await latestWork(resources, context);
  if (latest) await resources.git.run(['update-ref', `${prefix}/${latest.commit}`, latest.commit]);
  await putAside(resources.git, id, context.work.saved?.branch ?? null, prefix);
  resources.pool.release(id);
}
