import { watch } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { unlessMissing } from '../system/files.js';

const HEARTBEAT_MS = 1000;
const SETTLE_MS = 10;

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
      yield;
      if (!changed && !signal?.aborted) await new Promise<void>((resolve) => (wake = resolve));
      await sleep(SETTLE_MS);
    }
  } finally {
    for (const watcher of watchers) watcher?.close();
    clearInterval(heartbeat);
    signal?.removeEventListener('abort', poke);
  }
}
