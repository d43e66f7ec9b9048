import type { HaltReason } from '../../machines/halt-reasons.js';
import type { Why } from '../../machines/moves.js';
import type { FaultType } from '../../machines/schemas.js';

/** A request that is turned down, with a stable code, the cause and the remedy. Users see no stack for it. */
export class Refusal extends Error {
  constructor(
    readonly code: string,
    message: string,
    readonly hint: string,
    /** The task or plan that was refused. The answer lists the moves that it accepts instead. */
    readonly about: Why['about'] = {},
  ) {
    super(message);
  }
}

/** Turns a machine's reason for refusing an event into an error. */
export const refusalFor = ({ code, message, hint, about }: Why): Refusal => new Refusal(code, message, hint, about);

/** Thrown by an effect when the surroundings, not the work, are at fault. It halts the task as `type`. */
export class FaultError extends Error {
  constructor(
    readonly reason: HaltReason,
    hint: string,
    readonly type: FaultType = 'environment_error',
  ) {
    super(hint);
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a system error, such as ENOENT. */
export function codeOf(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}

/** Anything that was thrown, as it is told to a user. */
export function asRefusal(error: unknown): Refusal {
  if (error instanceof Refusal) return error;
  if (error instanceof FaultError) return new Refusal(error.reason, error.message, 'Repair that, then try again.');
  if (/^E[A-Z]+$/.test(codeOf(error) ?? ''))
    return new Refusal('system_error', messageOf(error), 'Check the path, its permissions and the free disk space.');
  const stack = error instanceof Error ? error.stack : '';
  return new Refusal('internal_error', messageOf(error), `This is a bug in Signalbox. Please report it:\n${stack}`);
}

export const isOutOfSpace = (error: unknown): boolean => codeOf(error) === 'ENOSPC' || codeOf(error) === 'EDQUOT';
