import { FaultError, messageOf } from '../system/errors.js';

export const TIMEOUT_MS = 10 * 60_000;
const MOST_OUTPUT_MEGABYTES = 256;
export const MOST_OUTPUT_BYTES = MOST_OUTPUT_MEGABYTES * 2 ** 20;

/** Such as `git diff`, for messages. */
export const nameOf = (args: string[]): string => `git ${args.find((arg) => /^[a-z][a-z-]*$/.test(arg))}`;

export const timedOut = (args: string[], timeoutMs: number): FaultError =>
  new FaultError('git_timeout', `${nameOf(args)} did not end within ${timeoutMs / 1000} s.`);

export function tooLarge(args: string[]): FaultError {
  const remedy = 'Keep large files out of the change, or ignore them.';
  return new FaultError('change_too_large', `${nameOf(args)} gave more than ${MOST_OUTPUT_MEGABYTES} MB. ${remedy}`);
}

export const notRun = (args: string[], cwd: string, error: unknown): FaultError =>
  new FaultError('git_failed', `${nameOf(args)} could not be run in ${cwd}: ${messageOf(error)}`);
