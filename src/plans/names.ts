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
