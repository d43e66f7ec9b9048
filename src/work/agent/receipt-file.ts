import { lstatSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { digest } from '../../system/digest.js';
import { Refusal } from '../../system/errors.js';
import { readRange } from '../../system/log-file.js';

export const MOST_RECEIPT_BYTES = 256 * 1024;

export function assertReceiptSize(text: string): void {
  if (Buffer.byteLength(text) <= MOST_RECEIPT_BYTES) return;
  const message = `The receipt was refused: it is larger than the limit of ${MOST_RECEIPT_BYTES / 1024} KB.`;
  throw new Refusal('receipt_too_large', message, 'Leave long output in a file, and name that file.');
}

/**
 * Where a launched coder writes its receipt.
 * The name is unique to the execution, so a reused folder passes on no old receipt.
 */
export const receiptPath = (scratch: string, execution: string): string =>
  join(scratch, `receipt-${digest(execution).slice(0, 12)}.json`);

/** This file exists while the execution lasts, and lists the idempotency keys that have been used. */
export const usedKeysPath = (receipt: string): string => `${receipt}.open`;

export function openReceipt(path: string): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(usedKeysPath(path), '', { flag: 'a' });
}

/** Ends the execution and gives its receipt. It reads one byte over the limit, so that a receipt that is too long is refused. */
export function closeReceipt(path: string): string | null {
  rmSync(usedKeysPath(path), { recursive: true, force: true });
  // The coder owns this path, so it could be a link or a pipe.
  const stat = lstatSync(path, { throwIfNoEntry: false });
  return stat?.isFile() ? readRange(path, 0, Math.min(stat.size, MOST_RECEIPT_BYTES + 1)).toString('utf8') : null;
}
