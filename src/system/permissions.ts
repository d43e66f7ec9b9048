import { chmodSync, lstatSync } from 'node:fs';
import { join } from 'node:path';
import { listFolder } from './files.js';

/** Gives the owner back the right to read every file below a path, and to empty every folder. Links are not followed. */
export function restorePermissions(path: string): void {
  const stat = lstatSync(path, { throwIfNoEntry: false });
  if (!stat || stat.isSymbolicLink()) return;
  const needed = stat.isDirectory() ? 0o700 : 0o400;
  if ((stat.mode & needed) !== needed) chmodSync(path, stat.mode | needed);
  if (stat.isDirectory()) for (const name of listFolder(path)) restorePermissions(join(path, name));
}

/**
 * Runs `act`, and if it fails, again with permissions restored.
 * Tests and build tools leave read-only folders that only root could delete.
 */
export async function retryWithPermissions<T>(paths: string[], act: () => T | Promise<T>): Promise<T> {
  try {
    return await act();
  } catch {
    for (const path of paths) restorePermissions(path);
    return act();
  }
}
