// Work for a waiting client that belongs to no job, such as a validation or the search for a better hint.
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Usage } from '../../../machines/schemas.js';
import { resourcesWithoutJob } from '../../effects/resources.js';
import type { Setup } from '../../store/blobs.js';
import type { Caller } from '../../submission/caller.js';
import { clearChildren } from '../../system/children/child.js';
import { listFolder } from '../../system/files.js';
import type { Resources } from '../../work/resources.js';
import type { Runtime } from '../runtime.js';

/** Well within a request's patience. A client that gets no answer asks again. */
const HOLD_MS = 10_000;
/** How long an answer waits for a client that is between two requests. */
const KEEP_MS = 60_000;

const underWay = new Map<string, Promise<unknown>>();
const folderOf = ({ stateDir }: Runtime): string => join(stateDir, 'errands');

async function clear(runtime: Runtime, dir: string): Promise<void> {
  const { removed } = await clearChildren(dir);
  runtime.pool.releaseUnder(dir);
  await removed;
}

/** Gives `work` resources of its own, and ends what it leaves running. What it spends is added to `usage`. */
export async function runWithoutJob<T>(
  runtime: Runtime,
  { submitter, setup, usage }: { submitter: Caller; setup: Setup; usage: Usage[] },
  work: (resources: Resources) => Promise<T>,
): Promise<T> {
  const run = { runtime, usage, dir: join(folderOf(runtime), randomUUID()), signal: new AbortController().signal };
  try {
    return await work(resourcesWithoutJob(run, setup, submitter.environment, submitter.env));
  } finally {
    await clear(runtime, run.dir);
  }
}

/** Starts the work, or joins what is under way with this key. Null while it is still under way. */
export async function joinOrStart<T extends object>(key: string, start: () => Promise<T>): Promise<T | null> {
  const work = (underWay.get(key) as Promise<T> | undefined) ?? start();
  const forget = (): void => void (underWay.get(key) === work && underWay.delete(key));
  if (!underWay.has(key)) void work.then(() => sleep(KEEP_MS)).then(forget, forget);
  underWay.set(key, work);
  const answer = await Promise.race([work, sleep(HOLD_MS, null)]);
  if (answer) forget();
  return answer;
}

export const hasRequestsWithoutJob = (): boolean => underWay.size > 0;

/** Such work is not resumed after a crash: whoever still waits for it asks again. */
export function clearRequestsWithoutJob(runtime: Runtime): void {
  for (const name of listFolder(folderOf(runtime)))
    clear(runtime, join(folderOf(runtime), name)).catch((error: unknown) => console.error(error));
}
