import { watch } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { unlessMissing } from '../system/files.js';

const HEARTBEAT_MS = 1000;
const SETTLE_MS = 10;
/** Changes that never let up are taken in fewer, larger portions. */
const BUSY_MS = 50;

/**
 * Yields at once, then whenever something in one of the folders changes, until the signal aborts.
 * It also yields every second, so that the caller can notice what no file tells, such as a dead supervisor.
 */
export async function* changesIn(folders: string[], signal?: AbortSignal): AsyncGenerator<void> {
  let changed: boolean;
  let wake = (): void => undefined;
  const poke = (): void => {
    changed = true;
    wake();
  };
  const watchers = folders.map((folder) => unlessMissing(() => watch(folder, poke).on('error', poke)));
  const heartbeat = setInterval(poke, HEARTBEAT_MS);
  signal?.addEventListener('abort', poke);
  try {
    while (!signal?.aborted) {
      changed = false;
      const lookedAt = performance.now();
      yield;
      if (!changed && !signal?.aborted) await new Promise<void>((resolve) => (wake = resolve));
      await sleep(Math.max(SETTLE_MS, lookedAt + BUSY_MS - performance.now()));
    }
  } finally {
    for (const watcher of watchers) watcher?.close();
    clearInterval(heartbeat);
    signal?.removeEventListener('abort', poke);
  }
}
