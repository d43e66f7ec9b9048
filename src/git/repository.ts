import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { Refusal } from '../system/errors.js';

export interface Repository {
  /** The user's checkout. */
  root: string;
  /** The git folder that all worktrees share. */
  commonDir: string;
  stateDir: string;
}

export function stateDirOf(commonDir: string): string {
  return join(commonDir, 'signalbox');
}

/** Every command starts here, so this loads no library. */
export function findRepository(cwd: string): Repository {
  // A git hook sets these. If they were passed on, git would find the hook's repository instead of the one at `cwd`.
  const { GIT_DIR, GIT_WORK_TREE, GIT_COMMON_DIR, ...env } = process.env;
  const query = ['-C', cwd, 'rev-parse', '--path-format=absolute', '--show-toplevel', '--git-common-dir'];
  const { error, status, stdout, stderr } = spawnSync('git', query, { env, encoding: 'utf8', timeout: 30_000 });
  if (error) throw new Refusal('no_git', `git could not be run: ${error.message}`, 'Install git 2.38 or later.');
  const [root, commonDir] = stdout.trimEnd().split('\n').slice(-2);
  if (status !== 0 || !root || !commonDir) {
    const message = `${cwd} is not in a git checkout (${stderr.trim().split('\n')[0]}).`;
    throw new Refusal('not_a_repository', message, 'Go to your repository, or make one with `git init`.');
  }
  return { root, commonDir, stateDir: stateDirOf(commonDir) };
}
