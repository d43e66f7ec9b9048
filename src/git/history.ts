import type { Env } from '../system/home.js';
import { TRAILER } from './commits.js';
import type { GitResult } from './git.js';
import { GitReader } from './reader.js';
import type { Repository } from './repository.js';

export interface ListedCommit {
  commit: string;
  author: string;
  subject: string;
  /** The ids in its `Signalbox-Task` trailers. */
  tasks: string[];
}

const readerOf = ({ root, commonDir }: Repository, env: Env): GitReader =>
  new GitReader(root, { ...env, GIT_DIR: commonDir });

/** The change from `start` to `commit`, without the user's colours, diff programs and text converters. */
export function readDiff(
  repository: Repository,
  env: Env,
  { start, commit }: { start: string; commit: string },
  form: '--patch' | '--stat',
): Promise<GitResult> {
  const options = ['--no-color', '--no-ext-diff', '--no-textconv', '--find-renames', form];
  return readerOf(repository, env).attempt(['diff', ...options, start, commit, '--']);
}

/** The commits that a branch has gained, newest first and without merges. Null if the branch or `since` is gone. */
export async function listCommits(
  repository: Repository,
  env: Env,
  { branch, since, until, limit }: { branch: string; since: string; until: string | null; limit: number },
): Promise<ListedCommit[] | null> {
  const { code, stdout } = await readerOf(repository, env).attempt([
    ...['rev-list', '--no-commit-header', '--no-merges', `--max-count=${limit}`],
    `--format=%H%x00%an%x00%s%x00%(trailers:key=${TRAILER},valueonly,separator=%x00)`,
    ...(until ? [`--until=${until}`] : []),
    `${since}..refs/heads/${branch}`,
  ]);
  if (code !== 0) return null;
  return stdout.split('\n').flatMap((line) => {
    const [commit, author = '', subject = '', ...tasks] = line.split('\0');
    return commit ? { commit, author, subject, tasks: tasks.filter(Boolean) } : [];
  });
}
