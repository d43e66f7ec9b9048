import * as z from 'zod/mini';
import { texts } from '../../../machines/schemas.js';
import { text } from '../../agents/fields.js';
import { makeCommit, revision, taskMessage, type Revision } from '../../git/commits.js';
import { despiteGc } from '../../git/gc.js';
import type { Assignment, Captured } from '../executor.js';
import { once } from '../once.js';
import type { Resources } from '../resources.js';
import { gitIn } from './checkout.js';
import { changeOf } from './history.js';
import { passHook } from './hook.js';
import { holdsWork, isLost, lostWorktree } from './pool.js';
import { readWorktree } from './read.js';

export async function commitOf(
  resources: Resources,
  { task, taskId, work }: Assignment,
  start: Revision,
  tree: string,
): Promise<Captured['commit']> {
  if (tree === start.tree) return null;
  if (work?.tree === tree && work.start === start.commit) return work;
  const commit = await makeCommit(
    resources.git,
    tree,
    [start.commit],
    taskMessage(resources.redactor()(task.title), taskId),
    resources.setup.signCommits,
  );
  return { start: start.commit, commit, tree };
}

const foundSchema = z.object({ start: z.object({ commit: text, tree: text }), tree: text, editedSubmodules: texts });

const inSubmodules = (paths: string[]): string =>
  `Changes inside a submodule (${paths.join(', ')}) belong to another repository, and were left out. ` +
  'Do the task without them, or report that as a blocker.';

async function captureOnce(resources: Resources, assignment: Assignment, runHook: boolean): Promise<Captured | null> {
  const worktree = resources.pool.ownedBy(assignment.taskId);
  if (!worktree || !holdsWork(worktree)) return null;
  if (isLost(worktree)) {
    // A coder that did not finish already has its ending.
    if (!runHook) return null;
    resources.pool.release(assignment.taskId);
    throw lostWorktree(worktree);
  }
  const { preCommitHook, base } = resources.setup;
  const find = async (): Promise<z.infer<typeof foundSchema>> => {
    const [{ tree, editedSubmodules }, start] = await Promise.all([
      readWorktree(resources, worktree),
      revision(resources.git, assignment.start),
    ]);
    const change = await changeOf(resources, worktree, { start, tree }, assignment.task.plan?.target ?? base);
    return { ...change, editedSubmodules };
  };
  const hook = runHook ? preCommitHook : null;
  const { editedSubmodules, ...change } = await (hook ? once(resources, 'found', foundSchema, find) : find());
  const refusal = editedSubmodules.length > 0 ? inSubmodules(editedSubmodules) : null;
  const { tree, hookRejection } =
    hook && !refusal && change.tree !== change.start.tree
      ? await passHook(resources, worktree, hook, change)
      : { tree: change.tree, hookRejection: refusal };
  return { commit: await commitOf(resources, assignment, change.start, tree), hookRejection };
}

export function captureWorktree(
  resources: Resources,
  assignment: Assignment,
  runHook: boolean,
): Promise<Captured | null> {
  return despiteGc(resources.git, async (isRepeat) => {
    const worktree = resources.pool.ownedBy(assignment.taskId);
    if (isRepeat && worktree) {
      // The index may name objects that are gone. Entered afresh, its files are read and stored again.
      const git = gitIn(resources, worktree);
      await git.run(['update-index', '-z', '--index-info'], { input: await git.run(['ls-files', '-z', '--stage']) });
    }
    return captureOnce(resources, assignment, runHook);
  });
}
