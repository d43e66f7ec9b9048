import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { failureExcerpt } from '../checks/failure.js';
import {
  findRevision,
  isAncestor,
  makeCommit,
  mergeBase,
  replay,
  revision,
  taskMessage,
  type Revision,
} from '../git/commits.js';
import type { Git } from '../git/git.js';
import { readText } from '../system/files.js';
import { gitIn } from './checkout.js';
import { howItEnded, runCommand, untrusted } from './commands.js';
import { placeOf, untouchedProducts } from './furnish.js';
import { holdsWork, type Worktree } from './pool.js';
import { once, type Scope } from './scope.js';
import type { Assignment, Captured } from './workshop.js';

/** git would record a repository inside the worktree as a bare pointer, and its files would be lost. */
async function dissolveRepositories(git: Git, worktree: Worktree): Promise<void> {
  const nested = (await git.list(['ls-files', '-z', '--others', '--exclude-standard'])).filter((path) =>
    path.endsWith('/'),
  );
  for (const path of nested) rmSync(join(worktree.path, path, '.git'), { recursive: true, force: true });
  if (nested.length > 0) await dissolveRepositories(git, worktree);
}

/** The tree of all that a worktree holds, less the `copy` files and what `prepare` made. */
export async function treeOf(scope: Scope, worktree: Worktree): Promise<string> {
  const git = gitIn(scope, worktree);
  // Whoever held it has been ended, and this worktree is the engine's own.
  rmSync(join(worktree.gitDir ?? '', 'index.lock'), { force: true });
  const before = await git.with({ LC_ALL: 'C' }).attempt(['add', '--all']);
  const embedded = [...before.stderr.matchAll(/adding embedded git repository: (.*)/g)].map(([, path]) => path ?? '');
  if (before.code !== 0 || embedded.length > 0) {
    if (embedded.length > 0) await git.run(['update-index', '--force-remove', '--', ...embedded]);
    await dissolveRepositories(git, worktree);
    await git.run(['add', '--all']);
  }
  const products = untouchedProducts(scope, worktree);
  if (products.length > 0)
    await git.run(['update-index', '--force-remove', '-z', '--stdin'], { input: products.join('\0') + '\0' });
  const { copy } = scope.setup.protocol;
  if (copy.length > 0) await git.run(['--literal-pathspecs', 'reset', '--quiet', worktree.commit ?? '', '--', ...copy]);
  return git.run(['write-tree']);
}

/**
 * The coder's change as a tree on the commit that it stands on. A coder may have moved HEAD: ahead, by taking in
 * the target's newer commits, or back, where the files alone would undo what others have landed.
 */
export async function rebuild(
  git: Git,
  tree: string,
  head: string | null,
  start: Revision,
  target: string,
): Promise<{ start: Revision; tree: string }> {
  const shared = head && (await mergeBase(git, head, start.commit));
  if (!head || !shared) return { start, tree };
  if (shared !== start.commit) {
    return { start, tree: (await replay(git, shared, await makeCommit(git, tree, [shared], 'work'), start)).tree };
  }
  const taken = await mergeBase(git, head, `refs/heads/${target}`);
  const ahead =
    taken !== null && taken !== head && taken !== start.commit && (await isAncestor(git, start.commit, taken));
  return { start: (ahead && (await findRevision(git, taken))) || start, tree };
}

/** Runs the pre-commit hook on the whole change. One that rewrites files and fails gets a second look at the result. */
async function passHook(
  scope: Scope,
  worktree: Worktree,
  hook: string,
  start: string,
  first: string,
): Promise<{ tree: string; hookRejection: string | null }> {
  const git = gitIn(scope, worktree);
  await once(scope, 'staged', async () => {
    await git.run(['checkout', '--quiet', '--force', '--detach', await makeCommit(git, first, [start], 'work')]);
    return git.run(['update-ref', '--no-deref', 'HEAD', start]);
  });
  for (let round = 1, before = first; ; round++) {
    const result = await runCommand(scope, `hook-${round}`, () =>
      untrusted(scope, placeOf(worktree), [hook], scope.env()),
    );
    const tree = await once(scope, `hooked-${round}`, () => treeOf(scope, worktree));
    if (result.code === 0) return { tree, hookRejection: null };
    if (tree === before || round === 2)
      return {
        tree,
        hookRejection: `The pre-commit hook ${howItEnded(result)}:\n${failureExcerpt(result.output, 4000)}`,
      };
    before = tree;
  }
}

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

export async function capture(scope: Scope, assignment: Assignment, runHook: boolean): Promise<Captured | null> {
  const worktree = scope.pool.ownedBy(assignment.taskId);
  if (!worktree || !holdsWork(worktree) || !existsSync(worktree.path)) return null;
  const { preCommitHook, base } = scope.setup;
  const found = async (): Promise<{ start: Revision; tree: string }> => {
    const [tree, start] = await Promise.all([treeOf(scope, worktree), revision(scope.git, assignment.start)]);
    if (readText(join(worktree.gitDir ?? '', 'HEAD'))?.trim() === worktree.commit) return { start, tree };
    const head = await findRevision(gitIn(scope, worktree), 'HEAD');
    return rebuild(scope.git, tree, head?.commit ?? null, start, assignment.task.plan?.target ?? base);
  };
  const hook = runHook ? preCommitHook : null;
  const { start, tree } = await (hook ? once(scope, 'found', found) : found());
  const result =
    hook && tree !== start.tree
      ? await passHook(scope, worktree, hook, start.commit, tree)
      : { tree, hookRejection: null };
  return { commit: await commitOf(scope, assignment, start, result.tree), hookRejection: result.hookRejection };
}
