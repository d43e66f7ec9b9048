import { existsSync, lstatSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Git } from '../../git/git.js';
import type { Worktree } from './pool.js';

/** Each index as the engine left it. One that nobody has touched since needs no look. */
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

/** Makes git see every edit again, whatever was done to the index. Gives its gitlinks; null if it is the commit's own. */
export async function mendIndex(git: Git, worktree: Worktree): Promise<string[] | null> {
  if (isIndexTrusted(worktree)) return null;
  const entries = await readIndex(git, worktree);
  if (!entries) {
    rmSync(indexOf(worktree), { recursive: true, force: true });
    await git.run(['read-tree', worktree.commit ?? '']);
    return null;
  }
  // A file that a sparse checkout left out has not been deleted.
  const hidden = entries.flatMap(({ path, flag }) =>
    flag === 'assume-unchanged' || (flag && existsSync(join(worktree.path, path))) ? path : [],
  );
  for (const option of ['--no-assume-unchanged', '--no-skip-worktree']) await updateIndex(git, option, hidden);
  return entries.flatMap(({ path, isGitlink }) => (isGitlink ? path : []));
}
