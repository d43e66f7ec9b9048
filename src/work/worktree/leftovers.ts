// What one command of a check leaves in its worktree, and how the next is kept from seeing it.
import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { digest } from '../../system/digest.js';
import type { Resources } from '../resources.js';
import { checkOut, gitIn } from './checkout.js';
import { isIndexTrusted } from './index-file.js';
import type { Worktree } from './pool.js';
import { fileStamp } from './prepare.js';

/** Tools that keep these check them against their sources, so that within one commit they change no answer. */
const CACHE_NAMES = new Set(['__pycache__', '.cache', '.gradle', '.vite', '.vitest']);

export const NOTHING_UNTRACKED = digest([]);

/** Whether a prepared and built worktree holds only tracked files. */
export const isBare = ({ setup: { protocol } }: Resources): boolean =>
  !protocol.prepare && !protocol.build && protocol.copy.length === 0;

function cacheFinder(root: string): (file: string) => boolean {
  const folders = new Map([['.', false]]);
  const isCache = (folder: string): boolean => {
    // Cargo, pytest and others mark their caches with this file.
    const known =
      folders.get(folder) ??
      (isCache(dirname(folder)) || CACHE_NAMES.has(basename(folder)) || existsSync(join(root, folder, 'CACHEDIR.TAG')));
    folders.set(folder, known);
    return known;
  };
  return (file) => isCache(dirname(file));
}

/** Whether tracked files differ from the commit, and a digest of the other files but for caches. */
async function inspect(resources: Resources, worktree: Worktree): Promise<{ edited: boolean; untracked: string }> {
  const git = gitIn(resources, worktree).with({ GIT_OPTIONAL_LOCKS: '0' });
  // Looking into a submodule would run git there, with settings that the command may have written.
  const options = [
    '--porcelain',
    '-z',
    '--no-renames',
    '--untracked-files=all',
    '--ignored',
    '--ignore-submodules=all',
  ];
  const entries = await git.list(['status', ...options]);
  const files = entries.flatMap((entry) => (/^(\?\?|!!) /.test(entry) ? entry.slice(3) : []));
  const isCache = cacheFinder(worktree.path);
  return {
    edited: files.length < entries.length,
    untracked: digest(files.flatMap((file) => (isCache(file) ? [] : [file, fileStamp(worktree, file)]))),
  };
}

/** `git status` cannot be trusted on an index that a command has changed, and is not asked about submodules. */
const canInspect = (worktree: Worktree): boolean =>
  isIndexTrusted(worktree) && !existsSync(join(worktree.path, '.gitmodules'));

/** Undoes what `build` did to tracked files, and gives the digest of what it left beside them. */
export async function settleBuild(resources: Resources, worktree: Worktree): Promise<string> {
  const first = canInspect(worktree) ? await inspect(resources, worktree) : null;
  if (first && !first.edited) return first.untracked;
  await checkOut(resources, worktree, worktree.commit ?? '');
  return (await inspect(resources, worktree)).untracked;
}

/**
 * Puts back the tracked files that a command has changed. With `built`, the digest from `settleBuild`, no other file
 * may differ either. If one does, the worktree is marked to be prepared and built again, and the answer is true.
 */
export async function tidyAfterCommand(
  resources: Resources,
  worktree: Worktree,
  built: string | null,
): Promise<boolean> {
  const now = canInspect(worktree) ? await inspect(resources, worktree) : null;
  if (now && !now.edited && (built === null || now.untracked === built)) return false;
  if (built === null) {
    await checkOut(resources, worktree, worktree.commit ?? '');
    return false;
  }
  // A cache that was filled from edited sources goes too.
  resources.pool.update(worktree, { stage: 'unset', round: worktree.round + 1 });
  return true;
}
