import { randomInt } from 'node:crypto';

const PREFIXES = { job: 'j_', task: 'task_' } as const;
const TIME_DIGITS = 9;

/** An id that sorts after `last`, even when the clock has been set back. */
export function nextId(kind: 'job' | 'task', last: string | null): string {
  const prefix = PREFIXES[kind];
  const lastTime = last ? parseInt(last.slice(prefix.length, prefix.length + TIME_DIGITS), 36) : 0;
  const time = Math.max(Date.now(), lastTime + 1);
  return (
    prefix +
    time.toString(36).padStart(TIME_DIGITS, '0') +
    randomInt(36 ** 3)
      .toString(36)
      .padStart(3, '0')
  );
}
