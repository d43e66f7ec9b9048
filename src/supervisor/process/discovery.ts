import { spawn, spawnSync } from 'node:child_process';
import { closeSync, existsSync, mkdirSync, openSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { stateDirOf } from '../../git/repository.js';
import { readStored, unlessDamaged } from '../../store/format.js';
import { formerOwner } from '../../store/owner.js';
import { activeFolder, indexPath, journalPath, supervisorPath } from '../../store/paths.js';
import { build, isInstallReplaced } from '../../system/build.js';
import { Refusal } from '../../system/errors.js';
import { isDiskFull, listFolder, sizeOf } from '../../system/files.js';
import { readLogEnd } from '../../system/log-file.js';
import { isAlive } from '../../system/process-identity.js';
import { isInstalling, supervisorProgram } from './program.js';

/** The content of `supervisor.json`. */
const addressSchema = z.object({ pid: z.number(), started: z.string(), socket: z.string(), build: z.number() });

export type SupervisorAddress = z.infer<typeof addressSchema>;

const MOST_FAILED_STARTS = 3;
const LONGEST_ADOPTION_MS = 10 * 60_000;
/** Without this limit, a coder that floods its output makes V8 grow its young heap by 40 MB, and never give that back. */
const SMALL_HEAP = '--max-semi-space-size=4';

export const supervisorLog = (stateDir: string): string => join(stateDir, 'supervisor.log');

export function liveSupervisor(stateDir: string): SupervisorAddress | null {
  // A damaged file counts as no supervisor. The lock still prevents a second one, and its holder rewrites the file.
  const address = unlessDamaged(() => readStored(supervisorPath(stateDir), { schema: addressSchema }));
  return address && isAlive(address) ? address : null;
}

/**
 * Whether starting a supervisor would replace this one with a newer build. After a downgrade, a server that is still
 * running the newer build would start the older one again and again; so it asks only while its own files are installed.
 */
export const isOutdated = (supervisor: SupervisorAddress): boolean =>
  supervisor.build < build().time && !isInstallReplaced();

/**
 * Starts a supervisor. It replaces one of an older build, and exits with 0 if any other holds the lock.
 * `failures` counts those that failed before it.
 */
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

/** Waits until state that came with a moved or copied repository is its own. Until then, its records name the former one. */
export function ensureOwnState(commonDir: string): void {
  const { NODE_OPTIONS, ...env } = process.env;
  const options = { cwd: '/', env, encoding: 'utf8', timeout: LONGEST_ADOPTION_MS } as const;
  // The program leaves with 0 when it does not get the lock, as while another command is doing the same.
  for (const deadline = Date.now() + LONGEST_ADOPTION_MS; formerOwner(commonDir);) {
    const { status, stderr } = spawnSync(process.execPath, [supervisorProgram(), commonDir, '--adopt'], options);
    if (status === 0 && Date.now() < deadline) continue;
    const message = `This repository was moved or copied, and its state could not be taken over. ${stderr ?? ''}`;
    throw new Refusal('state_not_adopted', message.trim(), 'Repair the cause, then try again.');
  }
}

function hasUnfinishedWork(stateDir: string): boolean {
  const lacksIndex = (kind: 'job' | 'task'): boolean =>
    !existsSync(indexPath(stateDir, kind)) && existsSync(join(stateDir, `${kind}s`));
  return (
    sizeOf(journalPath(stateDir)) > 0 ||
    listFolder(activeFolder(stateDir)).length > 0 ||
    lacksIndex('job') ||
    lacksIndex('task')
  );
}

export const needsSupervisor = (stateDir: string): boolean => !liveSupervisor(stateDir) && hasUnfinishedWork(stateDir);

/** Starts a supervisor if work is unfinished, and either none runs or the one that does is of an older build. */
export function wakeSupervisor(commonDir: string): void {
  const stateDir = stateDirOf(commonDir);
  const running = liveSupervisor(stateDir);
  if ((!running || isOutdated(running)) && hasUnfinishedWork(stateDir)) startSupervisor(commonDir);
}

/** The repositories for which a supervisor that this process started is still alive. */
const starting = new Set<string>();

/** Starts supervisors, one at a time, for a caller that waits on one. It throws once they keep failing. */
export function supervisorStarter(commonDir: string): () => void {
  let failures = 0;
  return () => {
    if (failures >= MOST_FAILED_STARTS) throw unavailable(stateDirOf(commonDir));
    if (starting.has(commonDir) || isInstalling()) return;
    starting.add(commonDir);
    startSupervisor(commonDir, (code) => {
      starting.delete(commonDir);
      // A supervisor that a signal ended has no exit code, and is no sign that the next will fail.
      failures = code ? failures + 1 : 0;
    });
  };
}

export const diskFull = (stateDir: string): Refusal =>
  new Refusal('disk_full', `The disk that holds ${stateDir} is full.`, 'Free some space, then try again.');

/** Why no supervisor answers: a full disk, else the last error in its log. */
export function unavailable(stateDir: string): Refusal {
  if (isDiskFull(stateDir)) return diskFull(stateDir);
  const log = supervisorLog(stateDir);
  const cause = readLogEnd(log, 4096)
    .text.split('\n')
    .findLast((line) => line.startsWith('signalbox: '));
  const message = `The supervisor did not answer${cause ? `: ${cause.slice('signalbox: '.length)}` : '.'}`;
  return new Refusal('supervisor_unavailable', message, `Read ${log}, repair the cause, and try again.`);
}
