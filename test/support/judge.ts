import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Sandbox } from './sandbox.js';

/** A judge that gives one answer to every question. It adds each question to `$SCRATCH/questions`. */
export function judgeAnswering(box: Sandbox, answer: object) {
  writeFileSync(join(box.scratch, 'answer'), JSON.stringify(answer).slice(1));
  const body = `nonce=$(tee -a "$SCRATCH/questions" | sed -n 's/.*Set "nonce" to "\\([0-9a-f]*\\)".*/\\1/p')
    echo "receipt=$SIGNALBOX_RECEIPT" >> "$SCRATCH/questions"
    printf '{"nonce":"%s",' "$nonce"; cat "$SCRATCH/answer"`;
  return { agent: 'command', command: box.script('judge', body) };
}

export const questionsTo = (box: Sandbox): string[] =>
  (box.read(join(box.scratch, 'questions')) ?? '').split(/(?<=^receipt=.*\n)/m).filter(Boolean);
