import { existsSync, truncateSync } from 'node:fs';
import { dropPins, guardAgainstGc, hasPins } from '../git/gc.js';
import { openDisk } from '../store/disk.js';
import { expireFiles } from '../store/expire.js';
import { Store } from '../store/store.js';
import { messageOf } from '../system/errors.js';
import { sizeOf } from '../system/files.js';
import { Pool } from '../work/worktree/pool.js';
import { createRuntime } from './create-runtime.js';
import { liveSupervisor, supervisorLog } from './process/discovery.js';
import type { SupervisorLock } from './process/lock.js';
import { supervisorProgram } from './process/program.js';
import { listen, type Answerer } from './process/socket-server.js';
import { outlastPredecessor, recover } from './recover.js';
import { handle } from './requests/index.js';
import { clearRequestsWithoutJob, hasRequestsWithoutJob } from './requests/without-job.js';
import { Runner } from './runner.js';

const IDLE_MS = 3000;
const MOST_LOG_BYTES = 1024 * 1024;

/** Runs for as long as there is work. */
export async function supervise(lock: SupervisorLock): Promise<void> {
  const { commonDir, stateDir, socket } = lock;
  const trimLog = (): void => {
    if (sizeOf(supervisorLog(stateDir)) > MOST_LOG_BYTES) truncateSync(supervisorLog(stateDir));
  };
  trimLog();
  guardAgainstGc(commonDir);
  lock.watchForMove();
  const disk = openDisk(stateDir);
  const store = new Store({
    ...disk,
    append(batch, earlier) {
      lock.exitIfStateDeleted();
      disk.append(batch, earlier);
    },
  });
  await outlastPredecessor(commonDir);
  const runtime = createRuntime(store, {
    ...{ commonDir, stateDir, pool: new Pool({ commonDir, stateDir }) },
    wake: { program: supervisorProgram(), commonDir },
    saved: (actor) => runner.follow(actor),
    broken: (error) => lock.fail(error),
  });
  const { engine } = runtime;
  const runner = new Runner(runtime);

  const leave = (): never => {
    try {
      engine.flush();
    } finally {
      lock.leave();
    }
  };
  for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) process.on(signal, leave);
  recover(runtime, runner);
  clearRequestsWithoutJob(runtime);

  let busyAt = performance.now();
  let chores = 0;
  const busyWith = <T>(work: Promise<T>): Promise<T> => {
    chores++;
    return work.finally(() => (chores--, (busyAt = performance.now())));
  };
  const answer: Answerer = (name, body, id) => busyWith(handle(runtime, name, body, id));
  await listen(socket, answer);
  lock.announce();

  let expiring = false;
  setInterval(() => {
    lock.exitIfStateDeleted();
    if (lock.failed) return;
    trimLog();
    // Cleaners of /tmp delete sockets that are in use.
    if (!existsSync(socket)) void listen(socket, answer);
    if (!liveSupervisor(stateDir)) lock.announce();
    if (!expiring) {
      expiring = true;
      void expireFiles(stateDir)
        .catch((error: unknown) => console.error(`signalbox: ${messageOf(error)}`))
        .finally(() => (expiring = false));
    }
    if (!runner.isIdle || !engine.isSaved || chores > 0 || hasRequestsWithoutJob()) busyAt = performance.now();
    else if (hasPins())
      void busyWith(dropPins()).catch((error: unknown) => console.error(`signalbox: ${messageOf(error)}`));
    else if (performance.now() - busyAt >= IDLE_MS) leave();
  }, 1000);
}
