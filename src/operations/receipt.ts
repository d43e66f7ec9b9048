import { appendFileSync } from 'node:fs';
import { digest } from '../system/digest.js';
import { Refusal } from '../system/errors.js';
import { readText, replaceFile } from '../system/files.js';
import type { Env } from '../system/home.js';
import { usedKeysPath } from '../work/agent/receipt-file.js';
import { parseReceipt } from '../work/agent/receipt.js';
import type { HandedInView } from './views/worker.js';

/** Hands in a launched coder's receipt. It needs no state and no socket, which a confined coder cannot reach. */
export function handInByFile(env: Env, text: string, key?: string): HandedInView {
  const path = env.SIGNALBOX_RECEIPT;
  if (!path) {
    const hint = 'A coder that Signalbox launched has SIGNALBOX_RECEIPT. An outside worker passes --capability.';
    throw new Refusal('no_execution', 'This is not inside an execution.', hint);
  }
  const usedKeys = readText(usedKeysPath(path));
  if (usedKeys === null)
    throw new Refusal('capability_expired', 'This execution has ended.', 'Stop working. Its work has been captured.');

  const { receipt, ignored } = parseReceipt(text);
  const used = key === undefined ? undefined : usedKeys.split('\n').find((line) => line.startsWith(digest(key)));
  if (used && !used.endsWith(digest(receipt)))
    throw new Refusal('idempotency_conflict', 'This idempotency key was used for another receipt.', 'Use a new key.');
  if (!used) {
    replaceFile(path, text);
    if (key !== undefined) appendFileSync(usedKeysPath(path), `${digest(key)} ${digest(receipt)}\n`);
  }
  return { status: 'received', task_id: env.SIGNALBOX_TASK_ID ?? null, job_id: null, ignored, next: [] };
}
