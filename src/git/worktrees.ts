import { existsSync, lstatSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import pLimit from 'p-limit';
import { listFolder, readText } from '../system/files.js';
import { isInside, realPath } from '../system/real-path.js';
import { retryWithPermissions } from '../system/permissions.js';
import type { Git } from './git.js';

/** git fails on a worktree that another git is half-way through adding, so these calls take turns. */
const oneAtATime = pLimit(1);

const isPointer = (path: string): boolean => lstatSync(path, { throwIfNoEntry: false })?.isFile() ?? false;

/** A checkout's `.git`, or the folder that it points to. */
export function gitFolderOf(checkout: string): string {
  const dotGit = join(checkout, '.git');
  return isPointer(dotGit) ? resolve(checkout, (readText(dotGit) ?? '').replace(/^gitdir: /, '').trim()) : dotGit;
}

export function pointAt(checkout: string, gitDir: string): void {
  const [dotGit, content] = [join(checkout, '.git'), `gitdir: ${gitDir}\n`];
  if (isPointer(dotGit) && readText(dotGit) === content) return;
  rmSync(dotGit, { recursive: true, force: true });
  writeFileSync(dotGit, content);
}

/** Links a worktree and its git folder both ways, after either has moved. */
export function relink(checkout: string, gitDir: string): void {
  if (!existsSync(checkout) || !existsSync(gitDir)) return;
  pointAt(checkout, gitDir);
  writeFileSync(join(gitDir, 'gitdir'), `${join(realPath(checkout), '.git')}\n`);
}

/** A copy of a repository still lists the linked worktrees of the original. */
export function belongsElsewhere(commonDir: string, checkout: string): boolean {
  const gitDir = gitFolderOf(checkout);
  return existsSync(gitDir) && !isInside(realPath(commonDir), realPath(gitDir));
}

/** Returns the worktree's own git folder. */
export function addWorktree(git: Git, path: string, commit: string): Promise<string> {
  return oneAtATime(async () => {
    await git.run(['worktree', 'add', '--force', '--force', '--detach', '--no-checkout', path, commit]);
    return gitFolderOf(path);
  });
}

export function removeWorktree(path: string, gitDir: string | null): Promise<void> {
  const folders = gitDir ? [path, gitDir] : [path];
  const remove = (): void => {
    for (const folder of folders) rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  };
  return oneAtATime(() => retryWithPermissions(folders, remove));
}

/** Where each checked-out branch is, by its short name. */
export async function checkedOutBranches(git: Git): Promise<Map<string, string>> {
  const checkouts = new Map<string, string>();
  const isOwn = (path: string): boolean => existsSync(path) && !belongsElsewhere(git.env.GIT_DIR ?? '/', path);
  let path = '';
  for (const field of await oneAtATime(() => git.list(['worktree', 'list', '--porcelain', '-z']))) {
    if (field.startsWith('worktree ')) path = field.slice('worktree '.length);
    if (field.startsWith('branch refs/heads/') && isOwn(path))
      checkouts.set(field.slice('branch refs/heads/'.length), path);
  }
  return checkouts;
}

function gitFolders(commonDir: string): string[] {
  return listFolder(join(commonDir, 'worktrees')).map((name) => join(commonDir, 'worktrees', name));
}

/** Removes the git folder of a worktree whose making was cut short. Such a folder can fail every git command. */
export function removeHalfMade(commonDir: string, path: string): void {
  for (const folder of gitFolders(commonDir).filter((each) => basename(each).startsWith(basename(path)))) {
    const link = readText(join(folder, 'gitdir'))?.trim();
    if (!link || dirname(resolve(folder, link)) === realPath(path)) rmSync(folder, { recursive: true, force: true });
  }
}

export function linkedWorktrees(commonDir: string): string[] {
  return gitFolders(commonDir).flatMap((folder) => {
    const link = readText(join(folder, 'gitdir'))?.trim();
    return link ? dirname(resolve(folder, link)) : [];
  });
}

/**
 * During a rebase or a bisect HEAD is detached, so the branch does not look checked out. But if work landed on it now,
 * `git rebase --abort` would move the branch back and drop that work.
 */
export function operationOn(commonDir: string, branch: string): 'rebase' | 'bisect' | null {
  for (const folder of [commonDir, ...gitFolders(commonDir)]) {
    const lines = (file: string): string[] => readText(join(folder, file))?.split('\n') ?? [];
    const rebased = ['rebase-merge/head-name', 'rebase-apply/head-name', 'rebase-merge/update-refs'].flatMap(lines);
    if (rebased.includes(`refs/heads/${branch}`)) return 'rebase';
    if (lines('BISECT_START').includes(branch)) return 'bisect';
  }
  return null;
}
