import {
  chmodSync,
  realpathSync,
  closeSync,
  fsyncSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  renameSync,
  statfsSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname } from 'node:path';
import { codeOf } from './errors.js';

/** Runs a read, and gives null when its file is not there. */
export function unlessMissing<T>(read: () => T): T | null {
  try {
    return read();
  } catch (error) {
    if (codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR' || codeOf(error) === 'ESRCH') return null;
    throw error;
  }
}

export const readText = (path: string): string | null => unlessMissing(() => readFileSync(path, 'utf8'));
export const listFolder = (path: string): string[] => unlessMissing(() => readdirSync(path)) ?? [];
export const sizeOf = (path: string): number => statSync(path, { throwIfNoEntry: false })?.size ?? 0;

/** A disk that reports no size at all, as some network file systems do, does not count as full. */
export function isDiskFull(path: string): boolean {
  const disk = unlessMissing(() => statfsSync(path));
  return disk !== null && disk.blocks > 0 && (process.getuid?.() === 0 ? disk.bfree : disk.bavail) === 0;
}

/** Changes whenever the file is written or replaced. */
export function stampOf(path: string): string {
  const stats = statSync(path, { throwIfNoEntry: false });
  return stats ? `${stats.ino}.${stats.size}.${stats.mtimeMs}` : '';
}

export function withFile<T>(path: string, flags: string | number, use: (fd: number) => T): T {
  const fd = openSync(path, flags, 0o600);
  try {
    return use(fd);
  } finally {
    closeSync(fd);
  }
}

export function syncFolder(path: string): void {
  withFile(path, 'r', fsyncSync);
}

/** Replaces a file atomically, so that a crash leaves the old or the new content. To make it durable, also sync the folder. */
export function replaceFile(path: string, content: string): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  withFile(`${path}.new`, 'w', (fd) => {
    writeFileSync(fd, content);
    fsyncSync(fd);
  });
  renameSync(`${path}.new`, path);
}

/**
 * Writes a file of the user's, so that a full disk or a crash leaves the old content and not half of the new.
 * A link stays a link, and the file gets the permissions of `like`.
 */
export function rewriteFile(path: string, content: string, like = path): void {
  const file = path === like ? realpathSync(path) : path;
  const { mode } = statSync(like);
  replaceFile(file, content);
  chmodSync(file, mode);
}
