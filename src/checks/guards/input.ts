import type { Protocol } from '../../config/protocol.js';
import type { FileChange } from '../diff.js';

export type Side = 'before' | 'after';

/** All paths are relative to the repository's root. */
export interface GuardInput {
  changes: FileChange[];
  protocol: Pick<Protocol, 'protected' | 'allow_secrets' | 'modules'>;
  module: string | null;
  frozen: string[];
  /** Globs of the existing tests that the task is meant to change. */
  changesTests?: string[];
  planFile: string | null;
  otherPlans?: string[];
  /** What was found wrong with stray files, which are left out of `changes`. */
  strays?: string[];
  testCommand: string | null;
  /** The values of the user's own secrets, which may match no known token format. */
  ownSecrets?: string[];
  /** A file's text or a link's target; null when there is none. */
  readFile: (side: Side, path: string) => Promise<string | null>;
}

/** Each read may cost a git process, and a file that did not change is the same on both sides. */
export function readingOnce(changes: FileChange[], readFile: GuardInput['readFile']): GuardInput['readFile'] {
  const changed = new Set(changes.flatMap(({ path, oldPath }) => [path, oldPath]));
  const reads = new Map<string, Promise<string | null>>();
  return (side, path) => {
    const key = `${changed.has(path) ? side : 'both'}:${path}`;
    if (!reads.has(key)) reads.set(key, readFile(side, path));
    return reads.get(key)!;
  };
}

/** A file's lines, whichever way it was saved. A missing file has none. */
export async function readLines(input: GuardInput, side: Side, path: string): Promise<string[]> {
  return (await input.readFile(side, path))?.replace(/^\ufeff/, '').split(/\r?\n/) ?? [];
}

/** The lines of one side of a change, read from git only when the diff does not hold them all. */
export async function linesOf(input: GuardInput, side: Side, change: FileChange): Promise<string[]> {
  if (change.status === 'added' || change.status === 'deleted') return side === 'after' ? change.added : change.removed;
  return readLines(input, side, side === 'after' ? change.path : (change.oldPath ?? change.path));
}

/** `lines` less `others`, ignoring indentation. Each of `others` cancels one equal line. */
export function linesBeyond(lines: string[], others: string[]): string[] {
  const counts = new Map<string, number>();
  for (const other of others) counts.set(other.trim(), (counts.get(other.trim()) ?? 0) + 1);
  return lines
    .map((line) => line.trim())
    .filter((line) => {
      const left = counts.get(line) ?? 0;
      counts.set(line, left - 1);
      return left <= 0;
    });
}

/** Whether a line is neither blank nor a comment. */
export function isCode(line: string): boolean {
  return !/^(?:$|\/\/|#(?![[!]))/.test(line.trim());
}
