import { readFileSync, statSync } from 'node:fs';

export const MAX_SPEC_MEGABYTES = 1;

/** The text of a UTF-8 file. Throws, before reading, if it is no regular file or has more than `maxMegabytes`. */
export function readTextFile(path: string, maxMegabytes: number): string {
  const stats = statSync(path);
  if (!stats.isFile()) throw new Error('it is not a file');
  if (stats.size > maxMegabytes * 2 ** 20) throw new Error(`it is larger than the limit of ${maxMegabytes} MB`);
  return new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(path));
}
