import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { readText } from '../files.js';
import { bootId, IS_LINUX, isAlive, signal, startInStat, startOf, type Identity } from '../process-identity.js';
import { markedProcesses } from './marked.js';

const GRACE_MS = 2000;

/** The wrapper that claimed a folder. Null until it has written all of its claim. */
export function readClaim(dir: string): Identity | null {
  const [pid, boot = '', identity, end] = (readText(join(dir, 'claim')) ?? '').split('\n');
  if (identity === undefined || end === undefined) return null;
  return { pid: Number(pid), started: (IS_LINUX ? startInStat(identity, boot) : identity.trim()) ?? '' };
}

/**
 * Whether the group with the wrapper's pid is still ours.
 * It may outlive the wrapper, and the pid is not reused while it does.
 */
function ownsGroup(wrapper: Identity): boolean {
  return isAlive(wrapper) || (startOf(wrapper.pid) === null && wrapper.started.startsWith(bootId()));
}

export function groupLives(wrapper: Identity): boolean {
  try {
    return ownsGroup(wrapper) && process.kill(-wrapper.pid, 0);
  } catch {
    return false;
  }
}

/** Ends all that the child in this folder started: with SIGTERM first if it still runs, then with SIGKILL. */
export async function endChild(dir: string): Promise<void> {
  const wrapper = readClaim(dir);
  if (!wrapper) return;
  if (isAlive(wrapper) && readText(join(dir, 'exit')) === null) {
    signal(-wrapper.pid, 'SIGTERM');
    for (const until = Date.now() + GRACE_MS; isAlive(wrapper) && Date.now() < until;) await sleep(10);
  }
  if (ownsGroup(wrapper)) signal(-wrapper.pid, 'SIGKILL');
  // Agents start shells in new sessions. Those leave the process group, but still have SIGNALBOX_CHILD set.
  for (const pid of markedProcesses(dir)) signal(pid, 'SIGKILL');
}
