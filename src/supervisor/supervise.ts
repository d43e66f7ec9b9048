import { existsSync, renameSync, rmSync, statfsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stateDirOf } from '../git/repository.js';
import { listActive } from '../store/documents.js';
import { markActive } from '../store/journal.js';
import { runFolder, supervisorPath } from '../store/paths.js';
import { Store } from '../store/store.js';
import { build } from '../system/build.js';
import { wasLaunched } from '../system/children/child.js';
import { digest } from '../system/digest.js';
import { messageOf } from '../system/errors.js';
import { startOf } from '../system/process-identity.js';
import { Slots } from '../system/slots.js';
import { socketFolder } from '../system/socket-folder.js';
import { CODER } from '../work/code.js';
import { Pool } from '../work/pool.js';
import { Engine, type Actor } from './engine.js';
import { handle } from './handlers/index.js';
import { Logins } from './logins.js';
import { startSupervisor, type Presence } from './presence.js';
import { Runner } from './runner.js';
import type { Runtime } from './runtime.js';
import { listen } from './server.js';
import { startTasks } from './start-tasks.js';

const IDLE_MS = 3000;
const ROOM_TO_RESUME = 4 * 1024 * 1024;

/** Recovery is no more than this: load what was unfinished, and start each one's effect again. */
function recover(runtime: Runtime, runner: Runner): void {
  const { engine, stateDir, coders } = runtime;
  const actors = listActive(stateDir).flatMap(({ kind, id }): Actor[] => {
    try {
      const actor = engine.find(kind, id, false);
      if (!actor) markActive(stateDir, { kind, id, active: false });
      return actor ? [actor] : [];
    } catch (error) {
      console.error(`signalbox: ${messageOf(error)}`);
      return [];
    }
  });
  for (const { kind, id, traits, document } of actors) {
    const waits =
      traits.effect === 'takeSlot' ||
      (traits.effect === 'code' && !wasLaunched(join(runFolder(stateDir, kind, id), String(document.step), CODER)));
    if (traits.slot && !waits) coders.take(id);
  }
  for (const actor of actors) runner.follow(actor);
}

/** Runs for as long as there is work. The caller holds the lock, and `unlock` gives it up. */
export async function supervise(commonDir: string, unlock: () => void): Promise<void> {
  const stateDir = stateDirOf(commonDir);
  const socket = join(socketFolder(), `${digest(commonDir).slice(0, 16)}-${process.pid}.sock`);
  const leave = (): never => {
    rmSync(socket, { force: true });
    rmSync(supervisorPath(stateDir), { force: true });
    process.exit(0);
  };

  let broken = false;
  const engine = new Engine(new Store(stateDir), {
    saved: (actor) => runner.follow(actor),
    startTasks: (plan, names) => startTasks(runtime, plan, names),
    broken(error) {
      console.error(`signalbox: state could not be saved: ${messageOf(error)}`);
      broken = true;
    },
  });
  const shared = {
    pool: new Pool({ commonDir, stateDir }),
    coders: new Slots(),
    checks: new Slots(),
    logins: new Logins(),
  };
  const runtime: Runtime = { commonDir, stateDir, engine, ...shared, environments: new Map() };
  const runner = new Runner(runtime);
  recover(runtime, runner);

  let busyAt = Date.now();
  let answering = 0;
  await listen(socket, async (name, body) => {
    if (name === 'retire') return leave();
    answering++;
    return handle(runtime, name, body).finally(() => (answering--, (busyAt = Date.now())));
  });
  const presence: Presence = { pid: process.pid, started: startOf(process.pid) ?? '', socket, build: build().time };
  writeFileSync(`${supervisorPath(stateDir)}.new`, JSON.stringify(presence));
  renameSync(`${supervisorPath(stateDir)}.new`, supervisorPath(stateDir));

  process.on('SIGTERM', leave);
  setInterval(() => {
    if (!existsSync(supervisorPath(stateDir)) && !existsSync(join(stateDir, 'supervisor.lock'))) leave();
    if (broken) {
      // Memory is ahead of the disk. Once there is room again, a new supervisor starts from what is stored.
      const { bavail, bsize } = statfsSync(stateDir);
      if (bavail * bsize < ROOM_TO_RESUME) return;
      rmSync(supervisorPath(stateDir), { force: true });
      unlock();
      startSupervisor(commonDir);
      rmSync(socket, { force: true });
      process.exit(1);
    }
    if (!runner.isIdle || answering > 0) busyAt = Date.now();
    else if (Date.now() - busyAt >= IDLE_MS) leave();
  }, 1000);
}
