import { spawn } from 'node:child_process';
import { closeSync, mkdirSync, openSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { stateDirOf } from '../git/repository.js';
import { activeFolder, journalPath, supervisorPath } from '../store/paths.js';
import { listFolder, readText, sizeOf } from '../system/files.js';
import { isAlive, type Identity } from '../system/process-identity.js';

/** The content of `supervisor.json`. */
export interface Presence extends Identity {
  socket: string;
  build: number;
}

const LOG_BYTES = 1024 * 1024;

/** The build puts every entry point and chunk in one folder. */
export const supervisorProgram = (): string => fileURLToPath(new URL('./supervisor.js', import.meta.url));
export const supervisorLog = (stateDir: string): string => join(stateDir, 'supervisor.log');

export function liveSupervisor(stateDir: string): Presence | null {
  try {
    const presence = JSON.parse(readText(supervisorPath(stateDir)) ?? 'null') as Presence | null;
    return presence && isAlive(presence) ? presence : null;
  } catch {
    // Only the lock says who the supervisor is; this file is rewritten by the next one.
    return null;
  }
}

/** Starts a supervisor. It leaves at once, with 0, if another holds the lock. */
export function startSupervisor(commonDir: string, onExit: (code: number | null) => void = () => undefined): void {
  const stateDir = stateDirOf(commonDir);
  mkdirSync(stateDir, { recursive: true, mode: 0o700 });
  const log = openSync(supervisorLog(stateDir), sizeOf(supervisorLog(stateDir)) > LOG_BYTES ? 'w' : 'a');
  const { NODE_OPTIONS, ...env } = process.env;
  spawn(process.execPath, [supervisorProgram(), commonDir], {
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

/** Whoever finds unfinished work with no live supervisor starts one. */
export function wakeSupervisor(commonDir: string): void {
  const stateDir = stateDirOf(commonDir);
  if (liveSupervisor(stateDir)) return;
  if (sizeOf(journalPath(stateDir)) > 0 || listFolder(activeFolder(stateDir)).length > 0) startSupervisor(commonDir);
}
