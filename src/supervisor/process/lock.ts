import { closeSync, fstatSync, openSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { tryLock } from 'fs-native-extensions';
import { stateDirOf } from '../../git/repository.js';
import { supervisorPath } from '../../store/paths.js';
import { build } from '../../system/build.js';
import { digest } from '../../system/digest.js';
import { isOutOfSpace, messageOf, Refusal } from '../../system/errors.js';
import { startOf } from '../../system/process-identity.js';
import { socketFolder } from '../../system/socket-folder.js';
import { liveSupervisor, startSupervisor, type SupervisorAddress } from './discovery.js';

/** A supervisor that is dying or leaving may hold the lock for a moment after it has stopped answering. */
const HANDOVER_MS = 3000;
const ROOM_TO_RESUME = 1024 * 1024;
const MOST_FAILURES = 3;
/** A supervisor that lasted this long was not failing for its predecessor's reason. */
const HEALTHY_S = 60;
const LONGEST_PAUSE_MS = 30_000;

/** Being the one supervisor of a repository: holding the lock, being found, and making way. */
export class SupervisorLock {
  readonly stateDir: string;
  readonly socket: string;
  /** What is in memory may be ahead of the disk, and this process only waits to be replaced. */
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

  /** Once the state folder has been deleted, its paths may be another supervisor's. */
  exitIfStateDeleted(): void {
    if (fstatSync(this.lock).nlink === 0) process.exit(0);
  }

  leave(code = 0): never {
    this.release();
    process.exit(code);
  }

  /** Hands over to a supervisor that starts from what is stored: on a full disk once there is room, else a few times. */
  fail(error: unknown): void {
    if (this.failed) return;
    this.failed = true;
    const known = error instanceof Refusal || isOutOfSpace(error);
    console.error(`signalbox: ${known || !(error instanceof Error) ? messageOf(error) : error.stack}`);
    const failures = process.uptime() > HEALTHY_S ? 1 : this.failures + 1;
    if (error instanceof Refusal || (failures >= MOST_FAILURES && !isOutOfSpace(error))) this.leave(1);
    const handOver = (): void => {
      this.exitIfStateDeleted();
      if (isOutOfSpace(error) && !this.hasRoom()) return;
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

  /** Only a write tells: a quota or a lack of inodes does not show in the free space. */
  private hasRoom(): boolean {
    const probe = join(this.stateDir, 'room');
    try {
      writeFileSync(probe, Buffer.alloc(ROOM_TO_RESUME, 1));
      return true;
    } catch (error) {
      return !isOutOfSpace(error);
    } finally {
      rmSync(probe, { force: true });
    }
  }
}

/** Null when another supervisor is at work. The kernel frees the lock when its holder dies, so nothing is guessed. */
export async function takeLock(commonDir: string, failures: number): Promise<SupervisorLock | null> {
  const stateDir = stateDirOf(commonDir);
  const lock = openSync(join(stateDir, 'supervisor.lock'), 'a');
  for (const deadline = Date.now() + HANDOVER_MS; !tryLock(lock); await sleep(20)) {
    if (liveSupervisor(stateDir) || Date.now() > deadline) return null;
  }
  return new SupervisorLock(commonDir, lock, failures);
}
