import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { waitFor, type Sandbox } from '../support/sandbox.js';

export const MERGE = { delivery: 'merge', test: 'true' };
export const ONE_TRY = { ...MERGE, limits: { attempts: 1 } };
export const UNCONFINED = { ...ONE_TRY, confinement: 'off' };

/** A step of a script at which it waits for `meanwhile`. */
export const PAUSE = 'touch "$SCRATCH/begun"; until test -f "$SCRATCH/go"; do sleep 0.05; done';
export const paused = (box: Sandbox) => waitFor(() => existsSync(join(box.scratch, 'begun')), 'the pause', 90_000);

/** Runs a task, and acts while its script is at `PAUSE`. */
export async function meanwhile(box: Sandbox, act: () => unknown, args: string[] = []) {
  const running = box.run(['run', 'Work', ...args]);
  await paused(box);
  await act();
  writeFileSync(join(box.scratch, 'go'), '');
  return running;
}

/** Runs a script as the user would, in their checkout. */
export function sh(box: Sandbox, script: string, cwd = box.repo): string {
  return execFileSync('sh', ['-ec', script], { cwd, env: box.env, encoding: 'utf8', stdio: 'pipe' }).trim();
}

export function hook(box: Sandbox, body: string, path = '.git/hooks/pre-commit'): void {
  box.write(path, `#!/bin/sh\n${body}\n`);
  sh(box, `chmod +x ${path}`);
}

/** Every byte that a person would call their checkout. */
export function checkoutOf(box: Sandbox): Record<string, string> {
  const files = (readdirSync(box.repo, { recursive: true }) as string[]).filter(
    (path) => !/^\.git\/(?!HEAD$|index$)/.test(path) && statSync(join(box.repo, path)).isFile(),
  );
  return Object.fromEntries(files.map((path) => [path, readFileSync(join(box.repo, path), 'base64')]));
}

export const filesOn = (box: Sandbox, ref: string): string[] =>
  box
    .git('ls-tree', '-r', '-z', '--name-only', ref)
    .split('\0')
    .filter((path) => path && !/^(\.signalbox\/|README\.md$)/.test(path));

export const notesOf = async (box: Sandbox, task: string): Promise<string> =>
  (await box.run(['task', 'show', task])).json.notes.join('\n');

/** What the gates and validators that did not pass had to say, by their ids. */
export const findings = (job: any): Record<string, string> =>
  Object.fromEntries(
    job.halt.validator_results
      .filter(({ severity }: any) => severity !== 'pass')
      .map(({ validator_id, justification }: any) => [validator_id, justification]),
  );

/** A plan whose tasks, given with their prerequisites, must each write `<name>.txt`. */
export const planOf = (tasks: Record<string, string[]>): string =>
  `# PRD: Test\n\n${Object.entries(tasks)
    .map(
      ([name, needs]) =>
        `## Task: ${name} — Do ${name}\n\n**Depends-on**: [${needs}]\n\n### Acceptance Criteria\n\n- [ ] done [file-exists: ${name}.txt]\n`,
    )
    .join('\n')}`;

export const CRATE = '[package]\nname = "sum"\nversion = "0.1.0"\nedition = "2021"\n';

/** rustup finds no toolchain from a fresh home, so the toolchain's own programs go on the PATH. */
export function withRust(box: Sandbox): Sandbox {
  const rust = join(execFileSync('rustc', ['--print', 'sysroot'], { encoding: 'utf8' }).trim(), 'bin');
  box.env.PATH = box.env.PATH!.replace(delimiter, rust === '/usr/bin' ? delimiter : `${delimiter}${rust}${delimiter}`);
  return box;
}
