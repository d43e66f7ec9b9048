import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { listFolder, readText } from '../files.js';
import { bootId, IS_LINUX, isAlive, signal, startInStat, startOf, type Identity } from '../process-identity.js';

const GRACE_MS = 2000;

/** The wrapper that claimed a folder. Null until it has written all of its claim. */
export function readClaim(dir: string): Identity | null {
  const [pid, boot = '', identity, end] = (readText(join(dir, 'claim')) ?? '').split('\n');
  if (identity === undefined || end === undefined) return null;
  return { pid: Number(pid), started: (IS_LINUX ? startInStat(identity, boot) : identity.trim()) ?? '' };
}

/** A group outlives its leader, and its number cannot be given out again while it does. */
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

/** The child that each process belongs to, or null for none, so that each is looked at once. */
let marks = new Map<string, string | null>();

/** Agents start shells in sessions of their own. Those leave the group, but keep the mark in their environment. */
function endEscaped(dir: string): void {
  const seen = new Map<string, string | null>();
  for (const pid of listFolder('/proc').filter((name) => /^\d+$/.test(name))) {
    const known = marks.get(pid);
    // A number may have been given out again, so a process is never ended on an old look.
    const mark = known === undefined || known === dir ? markOf(pid) : known;
    if (mark === dir && Number(pid) !== process.pid) signal(Number(pid), 'SIGKILL');
    if (mark !== undefined) seen.set(pid, mark);
  }
  marks = seen;
}

/** Undefined while a process has no environment, as in the middle of its start. */
function markOf(pid: string): string | null | undefined {
  try {
    const environment = readFileSync(`/proc/${pid}/environ`, 'utf8');
    return environment ? (/(?:^|\0)SIGNALBOX_CHILD=([^\0]*)/.exec(environment)?.[1] ?? null) : undefined;
  } catch {
    return null;
  }
}

/** Ends all that the child in this folder started: politely first, if it still runs. */
export async function endChild(dir: string): Promise<void> {
  const wrapper = readClaim(dir);
  if (!wrapper) return;
  if (isAlive(wrapper) && readText(join(dir, 'exit')) === null) {
    signal(-wrapper.pid, 'SIGTERM');
    for (const until = Date.now() + GRACE_MS; isAlive(wrapper) && Date.now() < until;) await sleep(10);
  }
  if (ownsGroup(wrapper)) signal(-wrapper.pid, 'SIGKILL');
  if (IS_LINUX) endEscaped(dir);
}
