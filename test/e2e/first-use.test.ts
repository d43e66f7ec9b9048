import { afterEach, expect, test } from '@jest/globals';
import { COMMANDS } from '../../src/commands/registry.js';
import { jobText } from '../../src/mcp/words.js';
import { sandboxes } from '../support/sandbox.js';

const sandbox = sandboxes(afterEach);

test('the help names every command within 50 lines, and each has an example', async () => {
  const lines = (await sandbox().text(['--help'])).stdout.split('\n');
  const isNamed = (name: string) =>
    lines.some((line) => line.startsWith(`  ${name.split(' ')[0]} `) && line.includes(name.split(' ').at(-1)));
  expect(Object.keys(COMMANDS).filter((name) => !isNamed(name))).toEqual([]);
  expect(lines.length).toBeLessThanOrEqual(50);
  for (const load of Object.values(COMMANDS)) expect((await load()).default.examples.length).toBeGreaterThan(0);
});

test.each([
  ['cancel j_1', 'job cancel'],
  ['run fix the bug', 'in quotes'],
  ['run plan.md', '--plan'],
  ['job status', 'JOB is missing'],
])('`%s` is a usage error that says what was meant', async (line, meant) => {
  const { code, json } = await sandbox().run(line.split(' '));
  expect(code).toBe(64);
  expect(json.error.message + json.error.hint).toContain(meant);
});

test("a task's id and its job's stand for each other", async () => {
  const box = sandbox({ protocol: { test: 'true' } });
  const { job_id, task_id } = (await box.run(['run', 'Work'])).json;
  expect((await box.run(['task', 'show', job_id])).json.task_id).toBe(task_id);
  expect((await box.text(['logs', task_id])).stdout).toMatch(/^attempt 1\n[^]*check: true\nall checks passed/);
  const landed = await box.run(['land', job_id]);
  expect(landed.code).toBe(0);
  expect((await box.run(['job', 'status', task_id])).json.job_id).toBe(landed.json.job_id);
});

test.each([
  ['The parser drops a flag that carries a value. Make it keep the flag, and add a test.', /a value\.$/],
  ['Make the parser keep every flag that carries a value, whatever its spelling may be', /whatever its…$/],
])('a long spec is cut to a subject at a sentence or a word: %s', async (spec, end) => {
  const box = sandbox({ protocol: { test: 'true', delivery: 'merge' } });
  await box.run(['run', spec]);
  expect(box.git('log', '-1', '--format=%s')).toMatch(end);
});

test('a job that replaces the spec is named after the new one', async () => {
  const box = sandbox({ protocol: { test: 'true' } });
  const { task_id } = (await box.run(['run', 'Old'])).json;
  expect((await box.run(['run', '--retry', task_id, '--replace-spec', 'New'])).json.title).toBe('New');
});

test('doctor warns of a notification target whose variable is not set', async () => {
  const box = sandbox();
  box.write(`${box.env.SIGNALBOX_HOME}/config.yml`, 'notifications: {targets: [{type: ntfy, url: "env:PHONE"}]}');
  const { checks } = (await box.run(['doctor'])).json;
  expect(checks.at(-1)).toMatchObject({ status: 'warn', detail: expect.stringContaining('PHONE') });
});

const TWO_TASKS = ['one', 'two']
  .map(
    (name) =>
      `## Task: ${name} — Work\n### Description\nWork.\n### Acceptance Criteria\n- [ ] done [file-exists: ${name}]\n`,
  )
  .join('\n');

test("a plan's kept tasks say where to go on", async () => {
  const box = sandbox({ protocol: { test: 'true' }, coder: 'touch $SIGNALBOX_TASK_NAME' });
  box.write('pair.md', `# PRD: Pair\n\n${TWO_TASKS}`);
  expect((await box.run(['run', '--plan', 'pair.md'])).code).toBe(2);
  const { attention } = (await box.run(['status'])).json;
  expect(attention.map(({ next }) => next[0].command)).toEqual(Array(2).fill('signalbox plan status pair'));
});

test('a plan that landed in part is told so over MCP', async () => {
  const box = sandbox({
    protocol: { test: 'true', delivery: 'merge' },
    coder: '[ $SIGNALBOX_TASK_NAME = two ] || touch one',
  });
  box.write('pair.md', `# PRD: Pair\n\n${TWO_TASKS}`);
  const { json } = await box.run(['run', '--plan', 'pair.md']);
  expect(jobText(json)).toContain('Landed on main: only 1 of 2 tasks.\n');
});
