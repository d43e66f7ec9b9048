import { existsSync, lstatSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Git } from '../git/git.js';
import { addWorktree, removeWorktree } from '../git/worktrees.js';
import { listFolder, readText } from '../system/files.js';
import type { Worktree } from './pool.js';
import type { Scope } from './scope.js';

/** All else in a worktree's git folder is a lock, or a merge or rebase that someone left half-done. */
const ESSENTIALS = new Set(['HEAD', 'index', 'commondir', 'gitdir', 'modules', 'reftable']);

const NO_REFLOG = ['-c', 'core.logAllRefUpdates=false'];

/** The folders are named outright, so that a coder who replaces `.git` cannot point the engine elsewhere. */
export function gitIn(scope: Scope, { path, gitDir }: Pick<Worktree, 'path' | 'gitDir'>): Git {
  return scope.git.in(path, { GIT_DIR: gitDir ?? undefined, GIT_WORK_TREE: path });
}

async function force(scope: Scope, worktree: Worktree, gitDir: string, commit: string): Promise<void> {
  for (const name of listFolder(gitDir)) {
    if (!ESSENTIALS.has(name) && !name.startsWith('sharedindex.'))
      rmSync(join(gitDir, name), { recursive: true, force: true });
  }
  const [pointer, content] = [join(worktree.path, '.git'), `gitdir: ${gitDir}\n`];
  if (!lstatSync(pointer, { throwIfNoEntry: false })?.isFile() || readText(pointer) !== content) {
    rmSync(pointer, { recursive: true, force: true });
    writeFileSync(pointer, content);
  }
  await gitIn(scope, worktree).run([...NO_REFLOG, 'checkout', '--quiet', '--force', '--detach', commit]);
}

/** Makes the tracked files those of the commit. A worktree that will not is made anew. */
export async function checkOut(scope: Scope, worktree: Worktree, commit: string): Promise<void> {
  const { path, gitDir } = worktree;
  const reusable = gitDir !== null && existsSync(gitDir) && existsSync(path);
  const reused =
    reusable &&
    (await force(scope, worktree, gitDir, commit).then(
      () => true,
      () => false,
    ));
  if (!reused) {
    await removeWorktree(path, gitDir);
    // On record before git makes anything, so that what a crash leaves half-made is found.
    scope.pool.update(worktree, { gitDir: null });
    const made = await addWorktree(scope.git, path, commit);
    scope.pool.update(worktree, { gitDir: made, prepared: null });
    await force(scope, worktree, made, commit);
  }
  if (existsSync(join(path, '.gitmodules'))) await checkOutSubmodules(scope, worktree);
}

/** The submodules that the user has are cloned from the user's copies: a commit under judgement names no URL that counts. */
async function checkOutSubmodules(scope: Scope, worktree: Worktree): Promise<void> {
  const git = scope.git.in(worktree.path);
  const { stdout } = await git.attempt([
    'config',
    '-z',
    '--file',
    '.gitmodules',
    '--get-regexp',
    '^submodule\\..*\\.path$',
  ]);
  for (const [, name = '', path = ''] of stdout.matchAll(/submodule\.([^\n]*)\.path\n([^\0]*)\0/g)) {
    const source = join(scope.repository.commonDir, 'modules', name);
    if (name.includes('..') || !existsSync(source)) continue;
    const settings = [`submodule.${name}.url=${source}`, `submodule.${name}.active=true`, 'protocol.file.allow=always'];
    await git.run([
      ...settings.flatMap((setting) => ['-c', setting]),
      'submodule',
      'update',
      '--checkout',
      '--force',
      '--',
      path,
    ]);
    await git.in(join(worktree.path, path)).run(['clean', '-ffdxq']);
  }
}
