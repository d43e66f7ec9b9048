import { closeSync, fstatSync, openSync, renameSync, rmSync, statSync, watch, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { tryLock } from 'fs-native-extensions';
import { stateDirOf } from '../../git/repository.js';
import { formerOwner, isCopyOf } from '../../store/owner.js';
import { supervisorPath } from '../../store/paths.js';
import { build } from '../../system/build.js';
import { digest } from '../../system/digest.js';
import { isOutOfSpace, messageOf, Refusal } from '../../system/errors.js';
import { unlessMissing } from '../../system/files.js';
import { signal, startOf } from '../../system/process-identity.js';
import { socketFolder } from '../../system/socket-folder.js';
import { liveSupervisor, startSupervisor, type SupervisorAddress } from './discovery.js';
import { isInstalling } from './program.js';

/** A supervisor that is dying or leaving may hold the lock for a moment after it has stopped answering. */
const HANDOVER_MS = 3000;
const FREE_BYTES_TO_RESUME = 1024 * 1024;
const MOST_FAILURES = 3;
/** A failure after this long is a new one, and starts the count of failures in a row again. */
const HEALTHY_S = 60;
const LONGEST_PAUSE_MS = 30_000;

const lockPath = (stateDir: string): string => join(stateDir, 'supervisor.lock');

/** The lock that makes a process its repository's only supervisor, and the address file by which commands find it. */
export class SupervisorLock {
  readonly stateDir: string;
  readonly socket: string;
  /** Set by `fail`. Memory may now hold steps that were never saved, so this process only waits to start its successor. */
  failed = false;

  constructor(
    readonly commonDir: string,
    private readonly lock: number,
    private readonly failures: number,
  ) {
    this.stateDir = stateDirOf(commonDir);
    this.socket = join(socketFolder(), `${digest(commonDir).slice(0, 16)}.sock`);
  }

  announce(): void {
    const { pid } = process;
    const address: SupervisorAddress = { pid, started: startOf(pid) ?? '', socket: this.socket, build: build().time };
    writeFileSync(`${supervisorPath(this.stateDir)}.new`, JSON.stringify(address));
    renameSync(`${supervisorPath(this.stateDir)}.new`, supervisorPath(this.stateDir));
  }

  /** If the state folder is deleted or moved away, a second supervisor may start in its place. This one must not write. */
  exitIfStateDeleted(): void {
    const atPath = unlessMissing(() => statSync(lockPath(this.stateDir)));
    if (fstatSync(this.lock).ino !== atPath?.ino) process.exit(0);
  }

  /** Exits as soon as the checkout is renamed, before a log's next line makes its old folder again. */
  watchForMove(): void {
    try {
      watch(dirname(this.commonDir), () => this.exitIfStateDeleted()).on('error', () => undefined);
    } catch {
      // The system has no watch to spare. The supervisor also looks before each save.
    }
  }

  leave(code = 0): never {
    this.release();
    process.exit(code);
  }

  /**
   * Starts a successor, which loads what was saved, and exits. On a full disk it first waits for free space.
   * After any other error it gives up at the third failure in a row.
   */
  fail(error: unknown): void {
    if (this.failed) return;
    this.failed = true;
    const known = error instanceof Refusal || isOutOfSpace(error);
    console.error(`signalbox: ${known || !(error instanceof Error) ? messageOf(error) : error.stack}`);
    const failures = process.uptime() > HEALTHY_S ? 1 : this.failures + 1;
    if (error instanceof Refusal || (failures >= MOST_FAILURES && !isOutOfSpace(error))) this.leave(1);
    const handOver = (): void => {
      this.exitIfStateDeleted();
      if ((isOutOfSpace(error) && !this.hasFreeSpace()) || isInstalling()) return;
      this.release();
      try {
        startSupervisor(this.commonDir, undefined, failures);
      } finally {
        process.exit(1);
      }
    };
    setInterval(handOver, Math.min(LONGEST_PAUSE_MS, 100 * 2 ** failures));
  }

  private release(): void {
    this.exitIfStateDeleted();
    try {
      for (const path of [this.socket, supervisorPath(this.stateDir)]) rmSync(path, { force: true });
    } catch (error) {
      console.error(`signalbox: ${messageOf(error)}`);
    }
    closeSync(this.lock);
  }

  /** It tries a write, because a used-up quota or a lack of inodes does not show in the disk's free space. */
  private hasFreeSpace(): boolean {
    const probe = join(this.stateDir, 'room');
    try {
      writeFileSync(probe, Buffer.alloc(FREE_BYTES_TO_RESUME, 1));
      return true;
    } catch (error) {
      return !isOutOfSpace(error);
    } finally {
      rmSync(probe, { force: true });
    }
  }
}

/**
 * Null when another supervisor is at work, unless that one is of an older build: it gets SIGTERM, on which it saves and
 * exits, and its coders carry on. The kernel frees the lock when its holder dies, so there is never a stale lock.
 * State that came with a moved or copied repository is made its own first.
 */
export async function takeLock(commonDir: string, failures: number): Promise<SupervisorLock | null> {
  const stateDir = stateDirOf(commonDir);
  const lock = openSync(lockPath(stateDir), 'a');
  for (const deadline = Date.now() + HANDOVER_MS; !tryLock(lock); await sleep(20)) {
    // A copy has the address of the original's supervisor. After a move, the holder still works on the old paths.
    const former = formerOwner(commonDir);
    const holder = former && isCopyOf(former, commonDir) ? null : liveSupervisor(stateDir);
    if ((!former && holder && holder.build >= build().time) || Date.now() > deadline) return null;
    if (holder) signal(holder.pid, 'SIGTERM');
  }
  if (formerOwner(commonDir)) (await import('./adopt.js')).adoptState(commonDir);
  return new SupervisorLock(commonDir, lock, failures);
}
