import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, join, resolve, sep } from 'node:path';

/** An absolute path with its links followed, as far as it exists. */
export function realPath(path: string): string {
  const absolute = resolve(path);
  try {
    return realpathSync.native(absolute);
  } catch {
    return join(realPath(dirname(absolute)), basename(absolute));
  }
}

/** Whether a folder exists below `root`, with no link on the way that could lead elsewhere. */
export function isRealFolder(root: string, path: string): boolean {
  return existsSync(`${join(root, path)}/.`) && realPath(join(root, path)) === join(realPath(root), path);
}

/** Whether an absolute, normalised path is `folder` or lies below it. */
export function isInside(folder: string, path: string): boolean {
  return path === folder || path.startsWith(folder.endsWith(sep) ? folder : folder + sep);
}
