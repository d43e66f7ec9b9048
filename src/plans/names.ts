import { dirname, parse } from 'node:path';
import { digest } from '../system/digest.js';
import { Refusal } from '../system/errors.js';

export const NAME_RULE =
  'Use up to 100 letters, digits, dots, dashes and underscores, starting with a letter or digit, without ".." or a final "." or ".lock".';

/** Names become file names, branch names and keys, so `..`, `a/b`, `-f` and `__proto__` are all unsafe. */
export function isSafeName(name: string): boolean {
  return (
    Buffer.byteLength(name) <= 200 &&
    /^[\p{L}\p{N}][\p{L}\p{M}\p{N}._-]{0,99}$/u.test(name) &&
    !/\.\.|\.$|\.lock$/.test(name)
  );
}

export function assertName(kind: 'plan' | 'queue' | 'task', name: string): void {
  if (isSafeName(name)) return;
  throw new Refusal('bad_name', `${JSON.stringify(name.slice(0, 120))} cannot be the name of a ${kind}.`, NAME_RULE);
}

const dashed = (text: string): string => text.replaceAll(/[^\p{L}\p{M}\p{N}]+/gu, '-').replaceAll(/^-|-$/g, '');

/** A file's stem. What a branch name cannot hold, such as the space in `My plan.md`, becomes a dash. */
export function stemOf(path: string): string {
  const stem = parse(path).name.normalize();
  return isSafeName(stem) ? stem : dashed(stem);
}

/** The names that a plan at this path in the repository may take, best first. No two paths share the last. */
export function namesFor(place: string): string[] {
  const stem = stemOf(place);
  const folder =
    dashed(
      dirname(place)
        .normalize()
        .replace(/^\.signalbox\//, ''),
    ) || 'root';
  const mark = digest(place).slice(0, 8);
  return [stem, `${folder}-${stem}`, `${mark}-${stem}`, mark].filter(isSafeName);
}
