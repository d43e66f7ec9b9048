import { spawnSync } from 'node:child_process';
import { codeOf } from './errors.js';
import { readText } from './files.js';

/** Identifies a process. Pids are reused, so the start time is needed too. */
export interface Identity {
  pid: number;
  started: string;
}

export const IS_LINUX = process.platform === 'linux';

let boot: string | undefined;
export const bootId = (): string => (boot ??= readText('/proc/sys/kernel/random/boot_id')?.trim() ?? '');

/** The start time in a line of /proc/<pid>/stat, or null for a process that has ended. */
export function startInStat(stat: string, boot: string): string | null {
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  return fields[0] === 'Z' || !fields[19] ? null : `${boot} ${fields[19]}`;
}

export function startOf(pid: number): string | null {
  if (IS_LINUX) return startInStat(readText(`/proc/${pid}/stat`) ?? '', bootId());
  const env = { LC_ALL: 'C', TZ: 'UTC' };
  return spawnSync('/bin/ps', ['-o', 'lstart=', '-p', String(pid)], { encoding: 'utf8', env }).stdout.trim() || null;
}

export function isAlive({ pid, started }: Identity): boolean {
  return startOf(pid) === started;
}

/** Signals a process, or with a negative pid its group. It is no error if the process is gone. */
export function signal(pid: number, name: NodeJS.Signals): void {
  try {
    process.kill(pid, name);
  } catch (error) {
    if (codeOf(error) !== 'ESRCH' && codeOf(error) !== 'EPERM') throw error;
  }
}
