import { readdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { unlessMissing } from '../system/files.js';

/** git holds a ref's lock only for one small write, so a lock of this age has lost its owner. */
const STALE_MS = 2000;

/**
 * Removes the locks that a killed git left on Signalbox's own refs. Any other lock may be the user's, and stays.
 * Says whether it found any.
 */
export async function clearOwnLocks(commonDir: string): Promise<boolean> {
  const locks = ['refs/heads/signalbox', 'refs/signalbox'].flatMap((refs) => {
    const names = unlessMissing(() => readdirSync(join(commonDir, refs), { recursive: true, encoding: 'utf8' }));
    return (names ?? []).filter((name) => name.endsWith('.lock')).map((name) => join(commonDir, refs, name));
  });
  const madeAt = (lock: string): number | undefined => statSync(lock, { throwIfNoEntry: false })?.mtimeMs;
  await Promise.all(
    locks.map(async (lock) => {
      const made = madeAt(lock);
      if (made === undefined) return;
      await sleep(Math.min(STALE_MS, Math.max(0, made + STALE_MS - Date.now())));
      if (madeAt(lock) === made) rmSync(lock, { force: true });
    }),
  );
  return locks.length > 0;
}
