import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { sizeOf } from '../system/files.js';
import { readRange } from '../system/log-file.js';
import type { Git } from './git.js';

const MOST_BYTES = 4 * 1024 * 1024;

export interface RefMove {
  from: string;
  to: string;
  email: string;
  message: string;
}

/** Such a repository has no file for each ref and reflog, so only git can read them. */
export const usesReftable = (gitDir: string): boolean => existsSync(join(gitDir, 'reftable'));

async function askGit(git: Git, ref: string): Promise<RefMove[]> {
  const { stdout } = await git.attempt(['log', '-g', '--no-show-signature', '--format=%H <%ge>%gs', ref, '--']);
  const entries = [...stdout.matchAll(/^(\w+) <([^>\n]*)>(.*)/gm)].reverse();
  return entries.map(([, to = '', email = '', message = ''], at) => ({
    from: entries[at - 1]?.[1] ?? '',
    to,
    email,
    message,
  }));
}

/** Where a ref's reflog ends now, as an offset for `readReflog`. */
export async function reflogEnd(git: Git, gitDir: string, ref: string): Promise<number> {
  return usesReftable(gitDir) ? (await askGit(git, ref)).length : sizeOf(join(gitDir, 'logs', ref));
}

/** The moves of a ref, oldest first. Where they are in a file, reading them takes no git process. */
export async function readReflog(git: Git, gitDir: string, ref: string, offset = 0): Promise<RefMove[]> {
  if (usesReftable(gitDir)) return (await askGit(git, ref)).slice(offset);
  const path = join(gitDir, 'logs', ref);
  const size = sizeOf(path);
  if (size <= offset) return [];
  const text = readRange(path, Math.max(offset, size - MOST_BYTES), size).toString();
  return [...text.matchAll(/^(\w{40,64}) (\w{40,64}) [^<\n]*<([^>\n]*)>[^\t\n]*\t?(.*)/gm)].map(
    ([, from = '', to = '', email = '', message = '']) => ({ from, to, email, message }),
  );
}
