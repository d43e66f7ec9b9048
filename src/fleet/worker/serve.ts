import { mkdirSync, openSync } from 'node:fs';
import { hostname } from 'node:os';
import { join, resolve } from 'node:path';
import { tryLock } from 'fs-native-extensions';
import type { FleetSettings, Protocol } from '../../config/protocol.js';
import { spawnGit } from '../../git/git.js';
import type { Repository } from '../../git/repository.js';
import { Refusal } from '../../system/errors.js';
import { signalboxHome, type Env } from '../../system/home.js';
import { Slots } from '../../system/slots.js';
import { missingAgent } from '../../work/agent/run.js';
import { executableOf } from '../../work/environment.js';
import { Pool } from '../../work/worktree/pool.js';
import { inspectFleet } from '../inspect.js';
import { Remote } from '../remote.js';
import { findSdk } from '../sdk.js';
import { clearLeftovers } from './leftovers.js';
import { createWorkers } from './pollers.js';
import type { WorkerHost } from './host.js';

export interface WorkerOptions {
  repository: Repository;
  protocol: Protocol;
  fleet: FleetSettings;
  env: Env;
  name?: string;
  concurrency: number;
  checks: number;
  /** Take no more steps, and end when the running ones have. */
  draining: AbortSignal;
  /** Also stop the running ones. */
  leaving: AbortSignal;
  say: (line: string) => void;
}

const REPACK_MS = 3_600_000;

async function openHost({ repository: clone, fleet, env, name, checks, say }: WorkerOptions): Promise<WorkerHost> {
  const repository = { ...clone, stateDir: join(clone.stateDir, 'worker') };
  mkdirSync(repository.stateDir, { recursive: true, mode: 0o700 });
  if (!tryLock(openSync(join(repository.stateDir, 'lock'), 'a')))
    throw new Refusal('worker_running', 'A worker already runs in this clone.', 'Raise its --concurrency instead.');
  const hook = await spawnGit(['rev-parse', '--git-path', 'hooks/pre-commit'], { cwd: clone.root, env });
  return {
    ...{ repository, env, say },
    name: name ?? `${hostname()}:${process.pid}`,
    hookPath: resolve(clone.root, hook.stdout.trim()),
    remote: new Remote(clone, fleet.remote, env),
    pool: new Pool(repository),
    checks: new Slots(),
    checkLimit: checks,
  };
}

/** Runs the fleet's steps on this machine until it is told to stop. */
export async function runWorker(options: WorkerOptions): Promise<void> {
  const { repository, protocol, fleet, env, concurrency, checks, draining, say } = options;
  const sdk = findSdk(signalboxHome(env), 'worker');
  const missing = missingAgent(protocol.coder, executableOf(protocol.coder, env));
  if (missing) throw new Refusal(missing.reason, missing.message, '');
  const host = await openHost(options);
  await clearLeftovers(host);
  await inspectFleet(repository, fleet, env);

  const { workers, connection } = await createWorkers(sdk, host, options);
  const running = workers.map((worker) => worker.run());
  const stop = (): void => workers.forEach((worker) => worker.getState() === 'RUNNING' && worker.shutdown());
  if (draining.aborted) stop();
  draining.addEventListener('abort', stop);
  // The engine's git never repacks, and nobody else runs git in a worker's clone, so loose objects would pile up.
  const repack = (): Promise<unknown> => spawnGit(['gc', '--auto', '--quiet'], { cwd: repository.root, env });
  setInterval(() => void repack().catch(() => undefined), REPACK_MS).unref();
  say(`${host.name} joined ${fleet.task_queue} at ${fleet.address}; coders: ${concurrency}, checks: ${checks}`);
  try {
    await Promise.race(running).finally(stop);
  } finally {
    await Promise.allSettled(running);
    await connection.close();
  }
}
