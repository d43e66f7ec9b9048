import { spawn } from 'node:child_process';
import { closeSync, existsSync, mkdirSync, openSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { stateDirOf } from '../../git/repository.js';
import { activeFolder, indexPath, journalPath, supervisorPath } from '../../store/paths.js';
import { Refusal } from '../../system/errors.js';
import { isDiskFull, listFolder, readText, sizeOf } from '../../system/files.js';
import { readLogEnd } from '../../system/log-file.js';
import { isAlive, type Identity } from '../../system/process-identity.js';

/** The content of `supervisor.json`. */
export interface SupervisorAddress extends Identity {
  socket: string;
  build: number;
}

const MOST_FAILED_STARTS = 3;
/** Else a flood of output grows V8's nursery by 40 MB, which it then keeps. */
const SMALL_HEAP = '--max-semi-space-size=4';

/** The build puts every entry point and chunk in one folder. */
export const supervisorProgram = (): string => fileURLToPath(new URL('./supervisor.js', import.meta.url));
export const supervisorLog = (stateDir: string): string => join(stateDir, 'supervisor.log');

export function liveSupervisor(stateDir: string): SupervisorAddress | null {
  try {
    const address = JSON.parse(readText(supervisorPath(stateDir)) ?? 'null') as SupervisorAddress | null;
    return address && isAlive(address) ? address : null;
  } catch {
    // Only the lock says who the supervisor is; this file is rewritten by the next one.
    return null;
  }
}

/** Starts a supervisor, which leaves with 0 if another holds the lock. `failures` counts those that failed before it. */
export function startSupervisor(
  commonDir: string,
  onExit: (code: number | null) => void = () => undefined,
  failures = 0,
): void {
  const stateDir = stateDirOf(commonDir);
  mkdirSync(stateDir, { recursive: true, mode: 0o700 });
  const log = openSync(supervisorLog(stateDir), 'a');
  const { NODE_OPTIONS, ...env } = process.env;
  spawn(process.execPath, [SMALL_HEAP, supervisorProgram(), commonDir, ...(failures ? [String(failures)] : [])], {
    cwd: '/',
    env,
    detached: true,
    stdio: ['ignore', log, log],
  })
    .on('exit', onExit)
    .on('error', () => onExit(1))
    .unref();
  closeSync(log);
}

export function needsSupervisor(stateDir: string): boolean {
  if (liveSupervisor(stateDir)) return false;
  const lacksIndex = (kind: 'job' | 'task'): boolean =>
    !existsSync(indexPath(stateDir, kind)) && existsSync(join(stateDir, `${kind}s`));
  return (
    sizeOf(journalPath(stateDir)) > 0 ||
    listFolder(activeFolder(stateDir)).length > 0 ||
    lacksIndex('job') ||
    lacksIndex('task')
  );
}

/** Whoever finds unfinished work with no live supervisor starts one. */
export function wakeSupervisor(commonDir: string): void {
  if (needsSupervisor(stateDirOf(commonDir))) startSupervisor(commonDir);
}

/** The repositories for which a supervisor that this process started is still alive. */
const starting = new Set<string>();

/** Starts supervisors, one at a time, for a caller that waits on one. It throws once they keep failing. */
export function supervisorStarter(commonDir: string): () => void {
  let failures = 0;
  return () => {
    if (failures >= MOST_FAILED_STARTS) throw unavailable(stateDirOf(commonDir));
    if (starting.has(commonDir)) return;
    starting.add(commonDir);
    startSupervisor(commonDir, (code) => {
      starting.delete(commonDir);
      // One that was killed has not failed.
      failures = code ? failures + 1 : 0;
    });
  };
}

export const diskFull = (stateDir: string): Refusal =>
  new Refusal('disk_full', `The disk that holds ${stateDir} is full.`, 'Free some space, then try again.');

/** Why no supervisor answers, as far as can be told. */
export function unavailable(stateDir: string): Refusal {
  if (isDiskFull(stateDir)) return diskFull(stateDir);
  const log = supervisorLog(stateDir);
  const cause = readLogEnd(log, 4096)
    .text.split('\n')
    .findLast((line) => line.startsWith('signalbox: '));
  const message = `The supervisor did not answer${cause ? `: ${cause.slice('signalbox: '.length)}` : '.'}`;
  return new Refusal('supervisor_unavailable', message, `Read ${log}, repair the cause, and try again.`);
}
