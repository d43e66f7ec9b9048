import { sizeOf } from '../system/files.js';
import { readRange } from '../system/log-file.js';

const MOST_BYTES = 4 * 1024 * 1024;

export interface Move {
  from: string;
  to: string;
  email: string;
  message: string;
}

/** The moves in a reflog's file, oldest first. Reading it takes no git process. */
export function readReflog(path: string, offset = 0): Move[] {
  const size = sizeOf(path);
  if (size <= offset) return [];
  const text = readRange(path, Math.max(offset, size - MOST_BYTES), size).toString();
  return [...text.matchAll(/^(\w{40,64}) (\w{40,64}) [^<\n]*<([^>\n]*)>[^\t\n]*\t?(.*)/gm)].map(
    ([, from = '', to = '', email = '', message = '']) => ({ from, to, email, message }),
  );
}
