import { existsSync } from 'node:fs';
import type { TaskContext, Work } from '../../../machines/task/context.js';
import { archive, archiveRefs, keptRefs, putAside, saveOnBranch } from '../../git/branches.js';
import {
  findRevision,
  isAncestor,
  makeCommit,
  mergeTrees,
  replay,
  revision,
  tasksBetween,
  tipOf,
  type Revision,
} from '../../git/commits.js';
import { snapshotCheckout } from '../../work/checkout-executor.js';
import { confinementOf } from '../../work/commands.js';
import type { Captured } from '../../work/executor.js';
import { once, type Resources } from '../../work/resources.js';
import { commitOf } from '../../work/worktree/capture.js';
import { rebuild } from '../../work/worktree/history.js';
import { holdsWork } from '../../work/worktree/pool.js';
import { readWorktree } from '../../work/worktree/read.js';
import { toolsOf, type TaskTools } from '../resources.js';
import type { Effect } from '../runtime.js';
import { assignmentOf } from './shared/attempts.js';

interface Resumed {
  start: string;
  commit: Captured['commit'];
  conflicts: string[];
  fixedByHand: boolean;
  mergedByHand?: boolean;
}

/** The work as it is now: the branch's tip, with whatever has been edited in the kept worktree. */
export async function latestWork(resources: Resources, { id, work }: TaskContext): Promise<Revision | null> {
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

/** Puts a commit, or the lack of one, on the task's branch. */
export async function saveWork(
  resources: Resources,
  { id, work }: TaskContext,
  commit: Captured['commit'],
): Promise<Work | null> {
  if (commit) return { ...commit, branch: await saveOnBranch(resources.git, id, work?.branch ?? null, commit.commit) };
  if (work) await putAside(resources.git, id, work.branch, keptRefs(id));
  return null;
}

async function resume({ resources, task }: TaskTools, context: TaskContext): Promise<Resumed> {
  const { git } = resources;
  const { work, intent, version } = context;
  const tip = await tipOf(git, version.target);
  const nothing = { start: tip.commit, commit: null, conflicts: [], fixedByHand: false };
  const latest = await latestWork(resources, context);
  if (context.freshStart) {
    if (latest) await archive(git, context.id, latest.commit);
    return nothing;
  }

  if (work && (await isAncestor(git, (latest ?? work).commit, tip.commit))) {
    // The branch may have been rebased or amended before it was merged, or just reset to the target.
    const merged = (await isAncestor(git, work.commit, tip.commit)) ? work : { ...work, ...latest };
    const mergedByHand = merged === work || (await tasksBetween(git, work.start, merged.commit)).includes(context.id);
    return mergedByHand && intent === 'deliver'
      ? { ...nothing, start: work.start, commit: merged, mergedByHand }
      : { ...nothing, mergedByHand };
  }
  if (work && intent === 'deliver' && latest?.tree === work.tree)
    return { ...nothing, start: work.start, commit: work };
  if (!latest) return nothing;

  const before = await revision(git, work?.start ?? context.start ?? tip.commit);
  const { start, tree } = await rebuild(git, { start: before, tree: latest.tree }, latest.commit, version.target, null);
  const moved =
    start.commit === tip.commit
      ? { tree, conflicts: [] }
      : await replay(git, start.commit, await makeCommit(git, tree, [start.commit], 'work'), tip);
  const commit = await commitOf(resources, assignmentOf(context, task), tip, moved.tree);
  return {
    start: tip.commit,
    commit,
    conflicts: moved.conflicts,
    fixedByHand: work !== null && latest.tree !== work.tree,
    // The target has the same change, as after a squash.
    mergedByHand: commit === null && tree !== start.tree,
  };
}

/** Without isolation the work stays in the user's checkout, and its start is the checkout as it was found. */
async function resumeInCheckout({ resources, task, executor }: TaskTools, context: TaskContext): Promise<Resumed> {
  const start = (context.freshStart ? null : context.start) ?? (await snapshotCheckout(resources)).commit;
  const captured = await executor.capture(resources, { ...assignmentOf(context, task), start }, false);
  const commit = captured?.commit ?? null;
  return { start, commit, conflicts: [], fixedByHand: context.work !== null && commit?.tree !== context.work.tree };
}

export const prepare: Effect<'task'> = async (run) => {
  const { context, id } = run;
  const tools = await toolsOf(run);
  const { resources, task, executor } = tools;
  confinementOf(resources);
  const compute = (): Promise<Resumed> => (task.isolated ? resume : resumeInCheckout)(tools, context);
  const { commit, ...resumed } = await (context.start ? once(resources, 'resumed', compute) : compute());

  if (context.freshStart) await putAside(resources.git, id, context.work?.branch ?? null, archiveRefs(id));
  const unchanged = commit !== null && commit.commit === context.work?.commit && context.intent === 'deliver';
  const work = unchanged
    ? context.work
    : await saveWork(resources, context.freshStart ? { ...context, work: null } : context, commit);
  const held = resources.pool.ownedBy(id);
  if (held && holdsWork(held)) resources.pool.release(id);

  if (context.intent === 'code') {
    // A key that needs a prompt should be found out before the coder is paid.
    if (resources.setup.signCommits)
      await makeCommit(resources.git, `${resumed.start}^{tree}`, [], 'Signing test', true);
    if (!context.version.external)
      await executor.prepare(resources, assignmentOf({ ...context, ...resumed, work }, task));
  }
  return { type: 'prepared', ...resumed, work };
};
