import { statSync, writeFileSync } from 'node:fs';
import { rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { listFolder } from '../system/files.js';

const DAY_MS = 24 * 3_600_000;

/** Folders that only save asking twice, and how many days their files are good for. */
const DAYS_KEPT = { keys: 7, verdicts: 30 };

/** Deletes old idempotency keys and cached verdicts. It looks at most once a day. */
export async function expireFiles(stateDir: string): Promise<void> {
  const stamp = join(stateDir, 'expired');
  const now = Date.now();
  if (Math.abs(now - (statSync(stamp, { throwIfNoEntry: false })?.mtimeMs ?? 0)) < DAY_MS) return;
  writeFileSync(stamp, new Date(now).toISOString());
  for (const [folder, days] of Object.entries(DAYS_KEPT)) {
    for (const name of listFolder(join(stateDir, folder))) {
      const path = join(stateDir, folder, name);
      const { mtimeMs } = await stat(path).catch(() => ({ mtimeMs: now }));
      if (now - mtimeMs > days * DAY_MS) await rm(path, { force: true });
    }
  }
}
