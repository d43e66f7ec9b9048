import { createInterface } from 'node:readline';

export const isInsideJob = (): boolean =>
  process.env.SIGNALBOX_TASK_ID !== undefined || process.env.SIGNALBOX_CHILD !== undefined;

export const hasTerminal = (): boolean => process.stdin.isTTY && process.stderr.isTTY;

/** The end of input counts as no. */
export async function confirm(question: string): Promise<boolean> {
  process.stderr.write(`\n${question} [y/N] `);
  if (process.stdin.readableEnded) return false;
  const input = createInterface({ input: process.stdin, terminal: false });
  const answer = await new Promise<string>((resolve) => input.once('line', resolve).once('close', () => resolve('')));
  input.close();
  return /^y(es)?$/i.test(answer.trim());
}
