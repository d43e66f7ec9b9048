import { existsSync, lstatSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Git } from '../../git/git.js';
import type { Worktree } from './pool.js';

/** A stamp of each index as the engine left it. An index with the same stamp need not be checked for tampering. */
const stamps = new WeakMap<Worktree, string>();

export const indexOf = ({ gitDir }: Worktree): string => join(gitDir ?? '', 'index');

function stampOf(worktree: Worktree): string {
  const stat = lstatSync(indexOf(worktree), { bigint: true, throwIfNoEntry: false });
  return stat ? `${stat.ino} ${stat.size} ${stat.ctimeNs}` : '';
}

export function trustIndex(worktree: Worktree): void {
  stamps.set(worktree, stampOf(worktree));
}

export const isIndexTrusted = (worktree: Worktree): boolean => stamps.get(worktree) === stampOf(worktree);

export interface IndexEntry {
  path: string;
  isGitlink: boolean;
  /** git is told not to look at this file. */
  flag: 'assume-unchanged' | 'skip-worktree' | null;
}

/** Null for an index that is missing or damaged. */
export async function readIndex(git: Git, worktree: Worktree): Promise<IndexEntry[] | null> {
  const { code, stdout } = await git.attempt(['ls-files', '-z', '-v', '--stage']);
  if (code !== 0 || !existsSync(indexOf(worktree))) return null;
  return [...stdout.matchAll(/(\S) (\d+) [^\t]*\t([^\0]*)\0/g)].map(([, tag = '', mode, path = '']) => ({
    path,
    isGitlink: mode === '160000',
    flag: /s/i.test(tag) ? 'skip-worktree' : tag === 'h' ? 'assume-unchanged' : null,
  }));
}

export async function updateIndex(git: Git, option: string, paths: string[]): Promise<void> {
  if (paths.length > 0) await git.run(['update-index', option, '-z', '--stdin'], { input: `${paths.join('\0')}\0` });
}

/**
 * Clears the flags that hide edits from git, and rebuilds a damaged index.
 * Gives its gitlinks, or null if they are still the commit's.
 */
export async function mendIndex(git: Git, worktree: Worktree): Promise<string[] | null> {
  if (isIndexTrusted(worktree)) return null;
  const entries = await readIndex(git, worktree);
  if (!entries) {
    rmSync(indexOf(worktree), { recursive: true, force: true });
    await git.run(['read-tree', worktree.commit ?? '']);
    return null;
  }
  // A skip-worktree file that is missing keeps its flag: a sparse checkout left it out, and it
  // must not count as deleted.
  const hidden = entries.flatMap(({ path, flag }) =>
    flag === 'assume-unchanged' || (flag && existsSync(join(worktree.path, path))) ? path : [],
  );
  for (const option of ['--no-assume-unchanged', '--no-skip-worktree']) await updateIndex(git, option, hidden);
  return entries.flatMap(({ path, isGitlink }) => (isGitlink ? path : []));
}
