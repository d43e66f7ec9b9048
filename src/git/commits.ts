import { FaultError } from '../system/errors.js';
import { plain } from '../system/text.js';
import { pin } from './gc.js';
import type { Git } from './git.js';

export const TRAILER = 'Signalbox-Task';
const SIGNING_MS = 20_000;

export interface Revision {
  commit: string;
  tree: string;
}

/** A commit's tree never changes, so the trees of recently resolved commits are cached. */
const trees = new Map<string, string>();
const TREES_KEPT = 256;

export async function findRevision(git: Git, name: string): Promise<Revision | null> {
  const { code, stdout } = await git.attempt(['rev-parse', `${name}^{commit}`, `${name}^{tree}`, '--']);
  const [commit, tree] = stdout.split('\n');
  if (code !== 0 || !commit || !tree) return null;
  trees.set(commit, tree);
  if (trees.size > TREES_KEPT) trees.delete(trees.keys().next().value ?? '');
  return { commit, tree };
}

export async function revision(git: Git, commit: string): Promise<Revision> {
  return { commit, tree: trees.get(commit) ?? (await git.run(['rev-parse', `${commit}^{tree}`])) };
}

export async function tipOf(git: Git, branch: string): Promise<Revision> {
  const tip = await findRevision(git, `refs/heads/${branch}`);
  if (!tip) throw new FaultError('branch_missing', `The branch ${branch} no longer exists. Restore it, then retry.`);
  return tip;
}

export async function mergeBase(git: Git, one: string, other: string): Promise<string | null> {
  const { code, stdout } = await git.attempt(['merge-base', one, other]);
  return code === 0 ? stdout.trim() : null;
}

export async function isAncestor(git: Git, ancestor: string, of: string): Promise<boolean> {
  return ancestor === of || (await mergeBase(git, ancestor, of)) === ancestor;
}

export function changedFiles(git: Git, from: string, to: string): Promise<string[]> {
  return git.list(['diff-tree', '-r', '-z', '--name-only', from, to]);
}

export function taskMessage(title: string, taskId: string): string {
  return `${plain(title).replace(/\s+/g, ' ').trim() || taskId}\n\n${TRAILER}: ${taskId}\n`;
}

export async function makeCommit(
  git: Git,
  tree: string,
  parents: string[],
  message: string,
  sign = false,
): Promise<string> {
  const commit = await commitTree(git, tree, parents, message, sign);
  await pin(git, commit, parents);
  return commit;
}

async function commitTree(git: Git, tree: string, parents: string[], message: string, sign: boolean): Promise<string> {
  const args = ['commit-tree', tree, ...parents.flatMap((parent) => ['-p', parent]), '-m', message];
  if (!sign) return git.run(args);
  return git.run([...args, '-S'], { timeoutMs: SIGNING_MS }).catch((error: Error) => {
    const remedy = 'commit.gpgsign is on, so the key must work without a prompt: unlock it in its agent, then retry.';
    throw new FaultError('signing_failed', `A commit could not be signed. ${remedy}\n${error.message}`);
  });
}

export interface Merge {
  /** With conflict markers in it, if there are conflicts. */
  tree: string;
  conflicts: string[];
}

export async function mergeTrees(git: Git, ours: string, theirs: string): Promise<Merge> {
  const args = ['merge-tree', '--write-tree', '--name-only', '--no-messages', '-z', ours, theirs];
  const { code, stdout, stderr } = await git.attempt(args);
  const [tree, ...files] = stdout.split('\0').filter(Boolean);
  if (code > 1 || !tree) throw new FaultError('git_failed', `git merge-tree failed: ${stderr.trim()}`);
  return { tree, conflicts: code === 0 || files.length > 0 ? files : ['(a renamed folder)'] };
}

/** Applies the change from `start` to `commit` on `onto`, and only that change, however history has been rewritten. */
export async function replay(git: Git, start: string, commit: string, onto: Revision): Promise<Merge> {
  // git 2.38 cannot be told the merge base, so this merges with a temporary commit: `onto`'s tree, on `start`.
  return mergeTrees(git, await makeCommit(git, onto.tree, [start], 'target'), commit);
}

/** The tasks whose commits are in `to` and not in `from`. */
export async function tasksBetween(git: Git, from: string, to: string): Promise<string[]> {
  const log = await git.run([
    'rev-list',
    '--no-commit-header',
    `--format=%(trailers:key=${TRAILER},valueonly)`,
    `${from}..${to}`,
  ]);
  return [...new Set(log.split('\n').filter(Boolean))];
}
