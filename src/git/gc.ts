// `git gc --prune=now` deletes every object that no ref held when it looked, even if a ref holds it by then.
// While a gc is about, each new commit therefore gets a ref at once, and is checked when that gc has ended.
import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { FaultError } from '../system/errors.js';
import { readText } from '../system/files.js';
import { startOf } from '../system/process-identity.js';
import type { Git } from './git.js';

const PINS = 'refs/signalbox/pins';
const RECENT_MS = 60_000;
/** Only the last part of a gc deletes loose objects, so a long one is not waited out. */
const LONGEST_WAIT_MS = 5000;
const MOST_TRIES = 20;

/** The git folder that this process guards. Only a supervisor has one, since only it drops its pins again. */
let guarded: string | null = null;
let pinnedWith: Git | null = null;

export function guardAgainstGc(commonDir: string): void {
  guarded = commonDir;
}

function runningGc(commonDir: string): number | null {
  const pid = parseInt(readText(join(commonDir, 'gc.pid')) ?? '');
  return pid > 0 && startOf(pid) !== null ? pid : null;
}

/** It starts no process. Each gc writes its commit graph and its list of packs into `objects/info`. */
function isGcAbout({ env }: Git): boolean {
  if (!guarded || env.GIT_DIR !== guarded) return false;
  if (runningGc(guarded) !== null) return true;
  const info = statSync(join(guarded, 'objects', 'info'), { throwIfNoEntry: false });
  const hasPacked = existsSync(join(guarded, 'objects', 'info', 'packs'));
  return hasPacked && Date.now() - (info?.mtimeMs ?? 0) < RECENT_MS;
}

/** Makes sure that a new commit is whole and stays so, or throws. */
export async function pin(git: Git, commit: string, parents: string[]): Promise<void> {
  if (!isGcAbout(git)) return;
  pinnedWith = git;
  const ref = `${PINS}/${commit}`;
  await git.run(['update-ref', ref, commit]);
  const gc = runningGc(git.cwd);
  for (const until = Date.now() + LONGEST_WAIT_MS; gc && runningGc(git.cwd) === gc && Date.now() < until;)
    await sleep(10);
  if ((await git.attempt(['rev-list', '--objects', '--quiet', commit, '--not', ...parents])).code === 0) return;
  await git.run(['update-ref', '-d', ref]);
  throw new FaultError(
    'git_failed',
    '`git gc --prune=now` deleted a commit as it was being made. Let it end, then retry.',
  );
}

/** Does work that writes objects again, if git fails at it while a gc is about. */
export async function despiteGc<T>(git: Git, work: (isRepeat: boolean) => Promise<T>): Promise<T> {
  for (let tries = 1; ; tries++) {
    try {
      return await work(tries > 1);
    } catch (error) {
      const isGitsFailure = error instanceof FaultError && error.reason === 'git_failed';
      if (!isGitsFailure || tries === MOST_TRIES || !isGcAbout(git)) throw error;
    }
  }
}

export const hasPins = (): boolean => pinnedWith !== null;

/** For when nothing is at work: every commit that matters has a ref of its own by then. */
export async function dropPins(): Promise<void> {
  const git = pinnedWith;
  pinnedWith = null;
  const commands = await git?.run(['for-each-ref', '--format=delete %(refname)', PINS]);
  if (commands && !hasPins()) await git?.run(['update-ref', '--stdin'], { input: `${commands}\n` });
}
