import { haltReasonOf } from '../../machines/halt-reasons.js';
import type { Fault } from '../../machines/schemas.js';
import { codeOf, FaultError, isOutOfSpace, messageOf, Refusal } from '../system/errors.js';
import { createRedactor } from '../system/redact.js';

const SHORTAGES = new Set(['ENOSPC', 'EDQUOT', 'EMFILE', 'ENFILE', 'ENOMEM', 'EROFS', 'EACCES']);

/** What an error that an effect threw means for its task. */
export function faultOf(error: unknown): Fault {
  const redact = createRedactor([]);
  const hint = redact(messageOf(error));
  if (error instanceof FaultError) return { type: error.type, reason: error.reason, hint };
  if (error instanceof Refusal)
    return { type: 'environment_error', reason: haltReasonOf(error.code), hint: `${hint} ${error.hint}` };
  if (SHORTAGES.has(codeOf(error) ?? '')) {
    return {
      type: 'environment_error',
      reason: isOutOfSpace(error) ? 'disk_full' : 'system_error',
      hint: `${hint}. Repair that, then retry.`,
    };
  }
  const stack = redact((error as Error).stack ?? hint);
  return {
    type: 'internal_error',
    reason: 'internal_error',
    hint: `Signalbox did not expect this: ${hint}. Please report it with the stack (in --json), and retry.`,
    stack,
  };
}
