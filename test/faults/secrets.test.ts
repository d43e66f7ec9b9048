import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { afterEach, describe, expect, test } from '@jest/globals';
import { sandboxes, waitFor, type Sandbox } from '../support/sandbox.js';
import { onTerminal } from '../support/terminal.js';
import { filesOn, findings, MERGE, ONE_TRY, planOf, sh } from './scenes.js';

const sandbox = sandboxes(afterEach);
// Put together here, so that no scanner takes this file for a leak.
const BODY = 'a1B2c3'.repeat(6);
const TOKEN = `gh${'p'}_${BODY}`;
const OWN = `own-${BODY}`;

/** All that Signalbox keeps, once its supervisor has gone idle. */
async function stored(box: Sandbox): Promise<string> {
  await waitFor(() => !box.supervisor, 'an idle supervisor');
  return (readdirSync(box.stateDir, { recursive: true }) as string[])
    .map((path) => join(box.stateDir, path))
    .flatMap((path) => (statSync(path).isFile() ? `${path}\n${readFileSync(path, 'utf8')}` : []))
    .join('\n');
}

test('secrets that are printed in two writes are in nothing shown or kept', async () => {
  const leak = `for value in "$(cat "$SCRATCH/token")" "$OWN_KEY" "$(cut -d= -f2 .env)"; do
    printf 'got %.12s' "$value"; sleep 0.3; echo "\${value#????????????}"; echo "$value" >&2; done`;
  const box = sandbox({
    protocol: { ...MERGE, test: 'leak; ! test -f work.txt', env: ['OWN_KEY'], copy: ['.env'] },
    coder: 'leak; echo > work.txt',
  });
  box.script('leak', leak);
  box.write(join(box.scratch, 'token'), TOKEN);
  box.write('.env', `SERVICE_PASSWORD=copied-${BODY}\n`);
  const run = await box.run(['run', 'Work'], { env: { OWN_KEY: OWN } });
  const shown = [run, await box.text(['logs', run.json.job_id]), await box.run(['task', 'show', run.json.task_id])];
  expect(shown[1]!.stdout.match(/^got \[redacted\]$/gm)!.length).toBeGreaterThanOrEqual(3);
  const lines = [...shown.flatMap(({ stdout, stderr }) => [stdout, stderr]), await stored(box)].join('\n').split('\n');
  expect(lines.filter((line) => line.includes(BODY.slice(12)))).toEqual([]);
});

describe('a key that the coder commits', () => {
  const everyCommit = (box: Sandbox, ...where: string[]) => box.git(...where, 'log', '-p', '--branches');

  test.each(['merge', 'push'])('and removes again is in no commit of a %s', async (delivery) => {
    const coder = `if test -f key; then rm key; exit; fi
      echo ${TOKEN} > early; git add .; git commit -qm ${TOKEN}; git rm -q early; git commit -qm gone; echo ${TOKEN} > key; echo > work.txt`;
    const box = sandbox({ protocol: { ...MERGE, delivery }, coder });
    sh(box, 'git init -q --bare ../remote; git remote add origin "$PWD/../remote"');
    const { json } = await box.run(['run', `Remove ${TOKEN}`]);
    const log = delivery === 'push' ? everyCommit(box, '-C', '../remote') : everyCommit(box);
    expect([json.attempts, log]).toEqual([2, expect.stringContaining('work.txt')]);
    expect(log).not.toContain(BODY);
  });

  test.each([
    ['its environment', 'echo "$OWN_KEY" > work.txt'],
    ['a copied file', 'cp .env work.txt'],
  ])('from %s is blocked, though it is of no known make', async (_, coder) => {
    const box = sandbox({ protocol: { ...ONE_TRY, env: ['OWN_KEY'], copy: ['.env'] }, coder });
    box.write('.env', `export SERVICE_PASSWORD="copied-${BODY}"\r\n`);
    const { json } = await box.run(['run', 'Work'], { env: { OWN_KEY: OWN } });
    expect(findings(json)).toEqual({ hygiene: expect.stringMatching(/^work.txt:1 holds a secret/) });
  });
});

test('names that are paths, options or keys of objects are refused or harmless', async () => {
  const box = sandbox({
    protocol: MERGE,
    files: { 'plan.md': planOf({ constructor: [] }) },
    coder: 'echo > "$SIGNALBOX_TASK_NAME.txt"',
  });
  for (const name of ['..', 'a/b', '-f', '__proto__']) {
    box.write('../scratch/bad.md', planOf({ [name]: [] }));
    const refusals = [
      ['run', '--plan', '../scratch/bad.md'],
      ['run', 'Work', `--module=${name}`],
      ['run', 'Work', `--mode=${name}`],
      ['task', 'show', '--', name],
      ['plan', 'status', '--', name],
    ].map(async (args) => (await box.run(args)).json.error.code);
    expect(await Promise.all(refusals)).toEqual([
      'invalid_plan',
      'unknown_module',
      'unknown_mode',
      'task_not_found',
      expect.stringMatching(/^(bad_name|plan_not_found)$/),
    ]);
  }
  expect((await box.run(['run', '--plan', 'plan.md'], { env: { SIGNALBOX_SESSION: '../../../out' } })).code).toBe(0);
  expect([filesOn(box, 'main'), box.git('status', '--short')]).toEqual([['constructor.txt', 'plan.md'], '']);
});

test('a title stays text in commands, commits, chat messages and the terminal', async () => {
  const posts: string[] = [];
  const server = createServer(
    (request, response) => void text(request).then((body) => (posts.push(body), response.end())),
  );
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  try {
    const title = `-f $(touch $SCRATCH/ran) <script> <!channel> @channel`;
    const box = sandbox({
      protocol: { ...MERGE, validators: [{ id: 'spec', command: 'echo "$SIGNALBOX_SPEC"' }] },
      coder: 'cat; echo > work.txt',
    });
    const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
    box.write(join(box.home, '.signalbox/config.yml'), `notifications:\n  targets: [{type: slack, url: "${url}"}]\n`);
    const { code, output } = await onTerminal(box, ['run', '--', `${title} \x1b]0;owned\x07\x1b[2J\u009b2J`]);
    const listed = await onTerminal(box, ['task', 'list']);
    expect([code, existsSync(join(box.scratch, 'ran'))]).toEqual([0, false]);
    expect(box.git('log', '-1', '--format=%s')).toBe(title);
    for (const escape of ['\x1b]0', '\x1b[2J', '\u009b']) expect(output + listed.output).not.toContain(escape);
    const post = await waitFor(() => posts[0]);
    expect(post).toContain('&lt;script&gt;');
    // Slack takes a bare @channel for a mention only in formatted text.
    expect([post.includes('<!channel>'), JSON.parse(post).mrkdwn]).toEqual([false, false]);
  } finally {
    server.close();
  }
});
