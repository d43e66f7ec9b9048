import { isUtf8 } from 'node:buffer';
import { readFileSync, statSync } from 'node:fs';

export const MAX_SPEC_MEGABYTES = 1;

/** The text of a UTF-8 file. Throws, before reading, if it is no regular file or has more than `maxMegabytes`. */
export function readTextFile(path: string, maxMegabytes: number): string {
  const stats = statSync(path);
  if (!stats.isFile()) throw new Error('it is not a file');
  if (stats.size > maxMegabytes * 2 ** 20) throw new Error(`it is larger than the limit of ${maxMegabytes} MB`);
  const bytes = readFileSync(path);
  // ASCII in UTF-16 is valid UTF-8, with a NUL beside each letter, so decoding alone would let it through.
  const nul = bytes.indexOf(0);
  if (nul >= 0) {
    const line = bytes.toString('latin1', 0, nul).split('\n').length;
    throw new Error(`from line ${line} it holds NUL bytes, as UTF-16 does, which PowerShell's > and >> write`);
  }
  if (!isUtf8(bytes)) throw new Error('it is not valid UTF-8');
  return new TextDecoder().decode(bytes);
}
