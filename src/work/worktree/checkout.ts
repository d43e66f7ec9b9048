import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Git } from '../../git/git.js';
import { usesReftable } from '../../git/reflog.js';
import { addWorktree, pointAt, removeWorktree } from '../../git/worktrees.js';
import { listFolder } from '../../system/files.js';
import { retryWithPermissions } from '../../system/permissions.js';
import type { Resources } from '../resources.js';
import { indexOf, isIndexTrusted, readIndex, trustIndex } from './index-file.js';
import type { Worktree } from './pool.js';
import { checkOutSubmodules, gitInSubmodule, type Submodule } from './submodules.js';

/** The files of a worktree's git folder that are kept on reuse. The rest, such as locks or a half-done rebase, are deleted. */
const ESSENTIALS = new Set(['HEAD', 'index', 'commondir', 'gitdir', 'reftable']);

const NO_REFLOG = ['-c', 'core.logAllRefUpdates=false'];

/** The folders are named outright, so that a coder who replaces `.git` cannot point the engine elsewhere. */
export function gitIn(resources: Resources, { path, gitDir }: Pick<Worktree, 'path' | 'gitDir'>): Git {
  return resources.git.in(path, { GIT_DIR: gitDir ?? undefined, GIT_WORK_TREE: path });
}

/** git in the worktree and in each of its submodules, by the path that leads there. */
export function gitsIn(resources: Resources, worktree: Worktree, submodules: Submodule[]): [string, Git][] {
  const inner = submodules.map((each): [string, Git] => [`${each.path}/`, gitInSubmodule(resources, worktree, each)]);
  return [['', gitIn(resources, worktree)], ...inner];
}

export async function removeUntracked(
  resources: Resources,
  worktree: Worktree,
  submodules: Submodule[],
): Promise<void> {
  for (const [, git] of gitsIn(resources, worktree, submodules))
    await retryWithPermissions([git.cwd], () => git.run(['clean', '-ffdxq']));
}

async function force(resources: Resources, worktree: Worktree, gitDir: string, commit: string): Promise<void> {
  for (const name of listFolder(gitDir)) {
    if (!ESSENTIALS.has(name) && !name.startsWith('sharedindex.'))
      rmSync(join(gitDir, name), { recursive: true, force: true });
  }
  pointAt(worktree.path, gitDir);
  const git = gitIn(resources, worktree);
  // checkout skips files marked assume-unchanged or skip-worktree, so the last user's edits would stay.
  // Drop such an index.
  if (!isIndexTrusted(worktree) && existsSync(indexOf(worktree))) {
    const entries = await readIndex(git, worktree);
    if (!entries || entries.some(({ flag }) => flag)) rmSync(indexOf(worktree), { recursive: true });
  }
  await git.run([...NO_REFLOG, 'checkout', '--quiet', '--force', '--detach', commit]);
  // Clear the reflog, or the next capture would take the last coder's commits for the new one's. There may be none yet.
  if (usesReftable(gitDir)) await git.attempt(['reflog', 'expire', '--expire=all', 'HEAD']);
  trustIndex(worktree);
}

/** Checks out the commit by force, and gives its submodules. If that fails, the worktree is deleted and made again. */
export async function checkOut(resources: Resources, worktree: Worktree, commit: string): Promise<Submodule[]> {
  const { path, gitDir } = worktree;
  const reusable = gitDir !== null && existsSync(gitDir) && existsSync(path);
  const reused =
    reusable &&
    (await force(resources, worktree, gitDir, commit).then(
      () => true,
      () => false,
    ));
  if (!reused) {
    await removeWorktree(path, gitDir);
    // On record before git makes anything, so that what a crash leaves half-made is found.
    resources.pool.update(worktree, { gitDir: null });
    const made = await addWorktree(resources.git, path, commit);
    resources.pool.update(worktree, { gitDir: made, prepared: null });
    await force(resources, worktree, made, commit);
  }
  return checkOutSubmodules(resources, worktree, commit);
}
