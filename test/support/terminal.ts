import { spawn } from 'node:child_process';
import { shellQuote } from '../../src/system/text.js';
import type { Sandbox } from './sandbox.js';

type Answer = string | (() => Promise<string>);

/** Runs the CLI on a real pseudo-terminal, and types the next answer at each y/N question. */
export function onTerminal(
  box: Pick<Sandbox, 'cli' | 'repo' | 'env'>,
  args: string[],
  answers: Answer[] = [],
  env = {},
  onOutput?: (soFar: string) => void,
) {
  const command = [process.execPath, box.cli, ...args].map(shellQuote).join(' ');
  const child = spawn('script', ['-qec', command, '/dev/null'], { cwd: box.repo, env: { ...box.env, ...env } });
  let output = '';
  let asked = 0;
  child.stdout.setEncoding('utf8').on('data', (text) => {
    output += text;
    onOutput?.(output);
    for (; asked < output.split(/y\/N/).length - 1 && asked < answers.length; asked++) {
      const answer = answers[asked]!;
      void Promise.resolve(typeof answer === 'string' ? answer : answer()).then((line) =>
        child.stdin.write(`${line}\n`),
      );
    }
  });
  return new Promise<{ code: number | null; output: string }>((resolve, reject) =>
    child.on('error', reject).on('close', (code) => resolve({ code, output })),
  );
}
