import { createHash } from 'node:crypto';

export function sha256(text: string): string {
  return createHash('sha256').update(text).digest('hex');
}

/** A short name for a JSON value. */
export function digest(value: unknown): string {
  return sha256(JSON.stringify(value)).slice(0, 32);
}
