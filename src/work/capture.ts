import { existsSync } from 'node:fs';
import { makeCommit, revision, taskMessage, type Revision } from '../git/commits.js';
import { changeOf, type Change } from './history.js';
import { passHook } from './hook.js';
import { holdsWork } from './pool.js';
import { readWorktree } from './read-worktree.js';
import { once, type Scope } from './scope.js';
import type { Assignment, Captured } from './workshop.js';

export async function commitOf(
  scope: Scope,
  { task, taskId, work }: Assignment,
  start: Revision,
  tree: string,
): Promise<Captured['commit']> {
  if (tree === start.tree) return null;
  if (work?.tree === tree && work.start === start.commit) return work;
  const commit = await makeCommit(
    scope.git,
    tree,
    [start.commit],
    taskMessage(scope.redactor()(task.title), taskId),
    scope.setup.signCommits,
  );
  return { start: start.commit, commit, tree };
}

const inSubmodules = (paths: string[]): string =>
  `Changes inside a submodule (${paths.join(', ')}) belong to another repository, and were left out. ` +
  'Do the task without them, or report that as a blocker.';

export async function capture(scope: Scope, assignment: Assignment, runHook: boolean): Promise<Captured | null> {
  const worktree = scope.pool.ownedBy(assignment.taskId);
  if (!worktree || !holdsWork(worktree) || !existsSync(worktree.path)) return null;
  const { preCommitHook, base } = scope.setup;
  const find = async (): Promise<Change & { editedSubmodules: string[] }> => {
    const [{ tree, editedSubmodules }, start] = await Promise.all([
      readWorktree(scope, worktree),
      revision(scope.git, assignment.start),
    ]);
    const change = await changeOf(scope, worktree, { start, tree }, assignment.task.plan?.target ?? base);
    return { ...change, editedSubmodules };
  };
  const hook = runHook ? preCommitHook : null;
  const { editedSubmodules, ...change } = await (hook ? once(scope, 'found', find) : find());
  const refusal = editedSubmodules.length > 0 ? inSubmodules(editedSubmodules) : null;
  const { tree, hookRejection } =
    hook && !refusal && change.tree !== change.start.tree
      ? await passHook(scope, worktree, hook, change)
      : { tree: change.tree, hookRejection: refusal };
  return { commit: await commitOf(scope, assignment, change.start, tree), hookRejection };
}
