import { accessSync, constants } from 'node:fs';
import { join, resolve } from 'node:path';
import { Refusal } from '../system/errors.js';
import type { Env } from '../system/home.js';
import { spawnGit } from './git.js';
import type { Repository } from './repository.js';

export interface GitFacts {
  base: string;
  hooksFolder: string;
  preCommitHook: string | null;
  signCommits: boolean;
}

const LEAST_VERSION = [2, 38] as const;

/** Refuses, with the remedy, a repository in which no task could land. */
export async function inspectRepository({ root }: Repository, wantedBase: string | null, env: Env): Promise<GitFacts> {
  const ask = async (...args: string[]): Promise<string | null> => {
    const { code, stdout } = await spawnGit(args, { cwd: root, env });
    return code === 0 ? stdout.trim() : null;
  };
  const [version, head, author, committer, hooks, sign] = await Promise.all([
    ask('version'),
    ask('symbolic-ref', '-q', 'HEAD'),
    ask('var', 'GIT_AUTHOR_IDENT'),
    ask('var', 'GIT_COMMITTER_IDENT'),
    ask('rev-parse', '--git-path', 'hooks'),
    ask('config', '--type=bool', 'commit.gpgsign'),
  ]);

  const [major = 0, minor = 0] =
    /(\d+)\.(\d+)/
      .exec(version ?? '')
      ?.slice(1)
      .map(Number) ?? [];
  if (major < LEAST_VERSION[0] || (major === LEAST_VERSION[0] && minor < LEAST_VERSION[1])) {
    throw new Refusal('git_too_old', `Signalbox needs git 2.38 or later, and this is ${version}.`, 'Upgrade git.');
  }
  const base = wantedBase ?? head?.replace(/^refs\/heads\//, '');
  if (!base) {
    const hint = 'Check out the branch that work should land on, or set `base` in .signalbox/protocol.yml.';
    throw new Refusal('detached_head', 'HEAD is detached, so there is no base branch.', hint);
  }
  if ((await ask('show-ref', '--verify', `refs/heads/${base}`)) === null) {
    throw `refs/heads/${base}` === head
      ? new Refusal('no_commits', `${base} has no commits yet.`, 'Make a first commit, then run this again.')
      : new Refusal(
          'unknown_base',
          `There is no branch ${base}.`,
          'Create it, or correct `base` in .signalbox/protocol.yml.',
        );
  }
  if (author === null || committer === null) {
    const hint = 'Run `git config user.name "Your Name"` and `git config user.email you@example.com`.';
    throw new Refusal('no_git_identity', 'git has no identity to make commits with.', hint);
  }
  const hooksFolder = resolve(root, hooks ?? '');
  return {
    base,
    hooksFolder,
    preCommitHook: executable(join(hooksFolder, 'pre-commit')),
    signCommits: sign === 'true',
  };
}

export function executable(path: string): string | null {
  try {
    accessSync(path, constants.X_OK);
    return path;
  } catch {
    return null;
  }
}
