import { createReadStream } from 'node:fs';
import { string } from '@oclif/core/flags';
import { handInByFile } from '../../operations/receipt.js';
import { handIn } from '../../operations/workers.js';
import { messageOf, Refusal } from '../../system/errors.js';
import { MOST_RECEIPT_BYTES } from '../../work/agent/receipt-file.js';
import { SignalboxCommand, type Answer } from '../cli/command.js';
import { lines, nextText } from '../print/words.js';

/** Stops reading soon after the limit, so that an endless input is refused like a long one. */
async function readReceipt(file: string): Promise<string> {
  let text = '';
  try {
    for await (const chunk of file === '-' ? process.stdin.setEncoding('utf8') : createReadStream(file, 'utf8')) {
      text += chunk as string;
      if (text.length > MOST_RECEIPT_BYTES) break;
    }
  } catch (error) {
    throw new Refusal('bad_receipt', `The receipt cannot be read: ${messageOf(error)}`, 'Name a JSON file.');
  }
  return text;
}

export default class TaskResult extends SignalboxCommand {
  static override summary = "Hand in a worker's receipt from inside its execution.";
  static override description =
    'A receipt is evidence, never status: the gates still run. ' +
    'To report a blocker, hand in {"blockers": [{"what", "who_moves", "needed"}], "next_step"}.';
  static override examples = [
    'signalbox task result --file /tmp/receipt.json',
    `echo '{"next_step": "Wire up the parser"}' | signalbox task result --file -`,
  ];
  static override flags = {
    file: string({ description: 'The receipt as JSON, or - for standard input. At most 256 KB.', required: true }),
    capability: string({ description: "An outside worker's capability. Default: $SIGNALBOX_CAPABILITY." }),
    'idempotency-key': string({ description: 'Under one key, the same receipt is a repeat and another is refused.' }),
  };

  async run(): Promise<Answer> {
    const { flags } = await this.parse(TaskResult);
    const { file, capability = process.env.SIGNALBOX_CAPABILITY, 'idempotency-key': key } = flags;
    const receipt = await readReceipt(file);
    const view = capability
      ? await handIn(this.context, capability, receipt, key)
      : handInByFile(process.env, receipt, key);
    const ignored = view.ignored.length > 0 && `! Unknown or malformed, and ignored: ${view.ignored.join(', ')}`;
    return { view, text: () => lines('Received. The gates decide the outcome.', ignored, nextText(view.next)) };
  }
}
