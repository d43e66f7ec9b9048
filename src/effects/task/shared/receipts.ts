import { writeFileSync } from 'node:fs';
import type { Checkpoint } from '../../../../machines/task/parts.js';
import { Refusal } from '../../../system/errors.js';
import type { ReadReceipt } from '../../../work/agent/receipt.js';
import type { EffectRun } from '../../runtime.js';
import { attemptFile } from './attempts.js';
import type { TaskTools } from './tools.js';

export const receipts = (): Promise<typeof import('../../../work/agent/receipt.js')> =>
  import('../../../work/agent/receipt.js');

/** Keeps the whole of a receipt with its attempt. */
export function keepReceipt(run: EffectRun<'task'>, { resources }: TaskTools, { receipt, ignored }: ReadReceipt): void {
  writeFileSync(attemptFile(run, 'receipt.json'), JSON.stringify(receipt, null, 2));
  if (ignored.length > 0) resources.note(`Parts of the receipt were unknown or malformed: ${ignored.join(', ')}`);
}

/** A receipt that is refused counts as none, and the next attempt is told why. */
export async function takeReceipt(
  run: EffectRun<'task'>,
  tools: TaskTools,
  text: string | null,
): Promise<{ checkpoint: Checkpoint | null; receiptRefusal?: string }> {
  if (text === null) return { checkpoint: null };
  const { parseReceipt, checkpointOf } = await receipts();
  try {
    const read = parseReceipt(text, (part) => tools.resources.redactor()(part));
    keepReceipt(run, tools, read);
    return { checkpoint: checkpointOf(read.receipt) };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    tools.resources.note(error.message);
    tools.resources.log([error.message]);
    return { checkpoint: null, receiptRefusal: `${error.message} ${error.hint}` };
  }
}
