import { appendFileSync, mkdirSync, readSync, renameSync } from 'node:fs';
import { dirname } from 'node:path';
import { sizeOf, unlessMissing, withFile } from './files.js';

/** A log is rotated at this size, and one older part is kept. */
export const LOG_PART_BYTES = 8 * 1024 * 1024;

export function appendLog(path: string, lines: string[]): void {
  if (lines.length === 0) return;
  const size = sizeOf(path);
  if (size === 0) mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  if (size > LOG_PART_BYTES) renameSync(path, `${path}.older`);
  appendFileSync(path, `${lines.join('\n')}\n`);
}

export function readRange(path: string, from: number, to: number): Buffer {
  const buffer = Buffer.allocUnsafe(Math.max(0, to - from));
  const read = unlessMissing(() => withFile(path, 'r', (fd) => readSync(fd, buffer, 0, buffer.length, from)));
  return buffer.subarray(0, read ?? 0);
}

/** The last bytes of a log, or the last before a position in it, and how many came before them. */
export function readLogEnd(
  path: string,
  maxBytes: number,
  before = Infinity,
): { text: string; skippedBytes: number; end: number } {
  const olderSize = sizeOf(`${path}.older`);
  const end = Math.min(before, olderSize + sizeOf(path));
  const start = Math.max(0, end - maxBytes);
  const parts = [
    readRange(`${path}.older`, start, Math.min(end, olderSize)),
    readRange(path, Math.max(0, start - olderSize), end - olderSize),
  ];
  return { text: Buffer.concat(parts).toString('utf8'), skippedBytes: start, end };
}
