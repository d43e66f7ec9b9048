import { lstat, readFile, realpath, stat } from 'node:fs/promises';
import { resolve } from 'node:path';
import type { Hint } from '../../machines/schemas.js';
import { compilePattern } from '../plans/pattern.js';
import { codeOf } from '../system/errors.js';
import { isInside, realPath } from '../system/real-path.js';

export type FileHint = Extract<Hint, { path: string }>;

export interface HintOutcome {
  passed: boolean;
  output: string;
}

export const LARGEST_FILE_MB = 16;

/** A file as patterns see it: with no byte-order mark, and one kind of line ending. */
export const searchable = (bytes: Uint8Array): string => new TextDecoder().decode(bytes).replaceAll('\r\n', '\n');

/** Checks a hint against the files below `root`. */
export async function checkFileHint(hint: FileHint, root: string): Promise<HintOutcome> {
  const outcome = (passed: boolean, fact: string): HintOutcome => ({ passed, output: `${hint.path} ${fact}` });
  const path = resolve(root, hint.path);
  if (!isInside(await realpath(root), realPath(path))) return outcome(false, 'leads outside the repository');
  try {
    // A dangling link fails both `file-absent` and `file-exists`.
    const stats = await (hint.kind === 'file-absent' ? lstat : stat)(path);
    if (!('pattern' in hint)) return outcome(hint.kind === 'file-exists', 'exists');
    if (!stats.isFile()) return outcome(false, 'is not a regular file');
    if (stats.size > LARGEST_FILE_MB * 2 ** 20) {
      return outcome(false, `is larger than ${LARGEST_FILE_MB} MB; search it with a shell hint`);
    }
    const text = searchable(await readFile(path));
    const found = compilePattern(hint.pattern).test(text);
    return outcome(found === (hint.kind === 'grep'), `${found ? 'matches' : 'does not match'} ${hint.pattern}`);
  } catch (error) {
    const code = codeOf(error);
    if (code === 'ENOENT' || code === 'ENOTDIR') return outcome(hint.kind === 'file-absent', 'does not exist');
    if (code === 'ELOOP' || code === 'EACCES' || code === 'ENAMETOOLONG')
      return outcome(false, `cannot be read (${code})`);
    throw error;
  }
}
