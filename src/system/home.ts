import { homedir } from 'node:os';
import { join, resolve } from 'node:path';

export type Env = Record<string, string | undefined>;

/** Where the user's config, signing key and worktrees live. */
export function signalboxHome(env: Env = process.env): string {
  return resolve(env.SIGNALBOX_HOME || join(env.HOME || homedir(), '.signalbox'));
}
