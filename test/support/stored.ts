// Opens the fixtures that `test/scenarios/` makes.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect } from '@jest/globals';
import { HERE, unpack } from './fixture.js';
import { CLAUDE } from './mock-claude.js';
import type { Sandbox } from './sandbox.js';

export const FIXTURES = fileURLToPath(new URL('../fixtures/state', import.meta.url));

/** What a scenario leaves beside its state. */
export interface Notes {
  /** The ids of tasks, by the name of the file that they write. */
  tasks: Record<string, string>;
  /** What the build that made the state answered, by command line. */
  answers: Record<string, object>;
  capability?: string;
  publicKey?: string;
}

/** Sets `$name` and `$prompt`, and logs the launch for `coded`. A lone task is named by its spec: "Write <name>.txt". */
export const NAMED = `prompt=$(cat)
name=\${SIGNALBOX_TASK_NAME:-$(echo "$prompt" | sed -n 's/^Write \\([a-z-]*\\)\\.txt.*/\\1/p' | head -n 1)}
echo "$name" >> "$SCRATCH/order"`;

export const GOOD_CODER = `${NAMED}\necho good > "$name.txt"`;

/** The programs that the fixtures' protocols name. They are found on the PATH, since a path would get into digests. */
export function installPrograms(box: Sandbox): void {
  box.script('gate', 'true');
  const verdict = '{"number":1,"justification":"seen","verdict":"%s"}';
  const answer = `{"type":"result","is_error":false,"structured_output":{"nonce":"%s","criteria":[${verdict}]}}`;
  // As a judge it blocks work that adds the line "bad".
  box.script(
    'claude',
    `case "$*" in *--json-schema*) ;; *) coder || exit 0; ${CLAUDE.done}; exit ;; esac
question=$(cat)
nonce=$(echo "$question" | sed -n 's/.*Set "nonce" to "\\([0-9a-f]*\\)".*/\\1/p')
verdict=pass; echo "$question" | grep -qx '+bad' && verdict=blocker
printf '${answer}\\n' "$nonce" "$verdict"`,
  );
}

/** Puts a fixture of format 1 in the place of the sandbox's repository, with a coder that does every task well. */
export function openFixture(box: Sandbox, name: string): Notes {
  const read = (file: string) => readFileSync(join(FIXTURES, 'format-1', file), 'utf8');
  unpack(box, read(`${name}.json`));
  box.setCoder(GOOD_CODER);
  installPrograms(box);
  endWaitsAt(box, Date.now() + 3_600_000);
  return JSON.parse(read(`${name}.notes.json`).replaceAll(HERE, box.folder));
}

/** Leases and usage limits end by the clock, so they are moved to today. Call it before the state is first opened. */
export function endWaitsAt(box: Sandbox, time: number, fields = ['expiresAt', 'until']): void {
  const tasks = join(box.stateDir, 'tasks');
  const records = readdirSync(tasks).map((id) => join(tasks, id, 'state.json'));
  const deadline = new RegExp(`"(${fields.join('|')})": ?\\d{13}`, 'g');
  for (const file of [...records, join(box.stateDir, 'journal.log')].filter(existsSync))
    box.write(file, box.read(file)!.replace(deadline, `"$1":${time}`));
}

/** Runs the command lines, a few at a time, and gives their `--json` answers. */
export async function answersTo(box: Sandbox, lines: string[]): Promise<Record<string, any>> {
  const answers: Record<string, any> = Object.fromEntries(lines.map((line) => [line, null]));
  const left = [...lines];
  const ask = async () => {
    for (let line; (line = left.shift());) answers[line] = (await box.run(line.split(' '))).json;
  };
  await Promise.all([ask(), ask(), ask()]);
  return answers;
}

export const auditOf = (box: Sandbox): any[] =>
  box
    .read(join(box.stateDir, 'audit.log'))!
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

export async function expectSoundAudit(box: Sandbox): Promise<void> {
  expect((await box.run(['audit', 'verify'])).json).toMatchObject({ valid: true });
}
