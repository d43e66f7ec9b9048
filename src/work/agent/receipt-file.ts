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

/** For a launched coder, this path is the capability: no other execution reads it, though the folder is reused. */
export const receiptPath = (scratch: string, execution: string): string =>
  join(scratch, `receipt-${digest(execution).slice(0, 12)}.json`);

/** It is there for as long as the execution lasts, and holds the idempotency keys that have been used. */
export const ledgerPath = (receipt: string): string => `${receipt}.open`;

export function openReceipt(path: string): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(ledgerPath(path), '', { flag: 'a' });
}

/** Ends the execution and gives what it handed in. One byte too many is read, to show that it is too long. */
export function closeReceipt(path: string): string | null {
  rmSync(ledgerPath(path), { recursive: true, force: true });
  // The coder owns this path, so it could be a link or a pipe.
  const stat = lstatSync(path, { throwIfNoEntry: false });
  return stat?.isFile() ? readRange(path, 0, Math.min(stat.size, MOST_RECEIPT_BYTES + 1)).toString('utf8') : null;
}
