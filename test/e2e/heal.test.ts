import { join } from 'node:path';
import { afterEach, expect, test } from '@jest/globals';
import { judgeAnswering, questionsTo } from '../support/judge.js';
import { sandboxes } from '../support/sandbox.js';
import { onTerminal } from '../support/terminal.js';

const sandbox = sandboxes(afterEach);
const MERGE = { delivery: 'merge', limits: { attempts: 1 } };
const RUN = ['run', '--plan', 'plan.md'];
const OLD = 'one\ntwo\nthree\nfour\n';
const task = (name: string, ...hints: string[]) =>
  `## Task: ${name} — Do ${name}\n\n### Description\nDo it.\n\n### Acceptance Criteria\n${hints.map((hint) => `- [ ] it works  ${hint}\n`).join('')}\n`;

test('a misaimed hint is healed without a model, and the work lands with no new coder run', async () => {
  const greet = task(
    'greet',
    '[grep: ^hello in src/greet.js] [file-absent: nothing]',
    '[no-grep: TODO in src/greet.js]',
  );
  const plan = `\uFEFF# Plan\n\n${greet}${task('other', '[file-exists: other]')}`.replaceAll('\n', '\r\n');
  const coder = `test "$SIGNALBOX_TASK_NAME" = other && touch other && exit
    mkdir lib; grep -v TODO src/greet.js > lib/hi.js; rm src/greet.js; echo hello >> lib/hi.js`;
  const box = sandbox({ protocol: MERGE, coder, files: { 'plan.md': plan, 'src/greet.js': `${OLD}TODO\n` } });
  expect((await box.run(['heal', 'plan.md'])).json.error.code).toBe('plan_not_run');
  const { code, json } = await box.run(RUN);
  expect([code, box.launches]).toEqual([5, 2]);
  expect(json.next.map(({ command }: any) => command)).toContain('signalbox heal plan');

  const piped = await box.run(['heal', 'plan']);
  expect(piped.json.proposals[0]).toMatchObject({ by: 'git', applied: false, evidence: 'lib/hi.js:5: hello' });
  const healed = plan.replaceAll('src/greet.js', 'lib/hi.js');
  expect([box.read('plan.md'), box.read('plan.proposed.md')]).toEqual([plan, healed]);

  await onTerminal(box, ['heal', 'plan'], ['y', '']);
  expect(box.read('plan.md')).toBe(plan.replace('src/greet.js', 'lib/hi.js'));
  expect((await onTerminal(box, ['heal', 'plan'], ['y'])).output).toContain('Corrected 1 hint');
  expect(box.read('plan.md')).toBe(healed);
  expect([(await box.run(RUN)).code, box.launches, box.read('lib/hi.js')]).toEqual([0, 2, `${OLD}hello\n`]);
});

test('a file that moved before the task began is followed too', async () => {
  const files = { 'plan.md': task('a', '[grep: hello in old.js]', '[grep: two in old.js]'), 'old.js': OLD };
  const box = sandbox({ protocol: MERGE, coder: 'echo hello >> new.js', files });
  for (const [from, to] of [
    ['old.js', 'mid.js'],
    ['mid.js', 'new.js'],
  ]) {
    box.git('mv', from, to);
    box.commit({});
  }
  await box.run(RUN);
  const { proposals, unhealed } = (await box.run(['heal', 'plan.md'])).json;
  expect(proposals).toMatchObject([{ proposed: 'grep: hello in new.js' }]);
  expect(unhealed).toMatchObject([{ reason: expect.stringContaining('held before the work') }]);
});

test("the judge's proposal counts only if it proves something", async () => {
  const files = { 'plan.md': task('a', '[grep: def greet in app.py]', '[no-grep: two in gone.py]'), 'app.py': OLD };
  const box = sandbox({ coder: 'echo "def say_hello():" | tee -a app.py > new.py', files });
  const judge = judgeAnswering(box, { cause: 'hint', explanation: 'It is named say_hello.', guidance: 'Heal it.' });
  box.setProtocol({ delivery: 'merge', judge });
  const { json } = await box.run(RUN);
  expect(json.tasks[0].halt.hint).toContain('say_hello. Run `signalbox heal plan`');
  expect(json.next[0].action).toBe('heal');

  const healWith = async (pattern: string, path: string) => {
    judgeAnswering(box, { pattern, path });
    return (await box.run(['heal', 'plan'])).json;
  };
  for (const [pattern, path, reason] of [
    ['two', 'app.py', 'held before the work'],
    ['absent', 'app.py', 'does not hold'],
    ['.+', 'new.py', 'matches any text'],
    ['Sandbox', 'README.md', 'did not change'],
    ['x', '../outside', 'outside the repository'],
    ['(', 'app.py', 'not valid'],
  ]) {
    const { proposals, unhealed } = await healWith(pattern, path);
    expect([proposals, unhealed[0].reason]).toEqual([[], expect.stringContaining(reason)]);
  }
  expect(box.read('plan.proposed.md')).toBeNull();
  const { proposals, unhealed } = await healWith('def say_hello\\(', './new.py');
  expect(proposals).toMatchObject([{ by: 'judge', proposed: 'grep: def say_hello\\( in new.py' }]);
  expect(unhealed).toMatchObject([{ reason: expect.stringContaining('never there') }]);
  expect(questionsTo(box).at(-1)).toMatch(/no-grep: two in gone.py[^]*\+def say_hello/);
});

test('what diagnosis and heal cost is on the record of the task', async () => {
  const files = { 'plan.md': task('a', '[grep: greet in work.txt]') };
  const box = sandbox({ protocol: { judge: { agent: 'claude' } }, files });
  const answer = {
    cause: 'hint',
    explanation: 'It says done.',
    guidance: 'Heal it.',
    pattern: 'done',
    path: 'work.txt',
  };
  const result =
    '{"type":"result","subtype":"success","is_error":false,"total_cost_usd":0.25,"structured_output":%s}\\n';
  box.script('claude', `printf '${result}' "$(${judgeAnswering(box, answer).command})"`);
  await box.run(RUN);
  const { proposals } = (await box.run(['heal', 'plan'])).json;
  const { usage, cost } = (await box.run(['task', 'show', proposals[0].task_id])).json;
  expect([usage.map(({ role }: any) => role), cost.total_usd]).toEqual([['diagnosis', 'heal'], 0.5]);
});

test('code fixed by hand passes at pre-flight after a reset, and no coder runs', async () => {
  const files = { 'plan.md': task('a', '[grep: right in work.txt]') };
  const box = sandbox({ protocol: MERGE, coder: 'echo wrong > work.txt', files });
  const { json } = await box.run(RUN);
  expect(json.tasks[0].status).toBe('blocked');
  box.commit({ 'work.txt': 'right\n' });

  const again = await box.run([...RUN, '--reset']);
  expect([again.code, box.launches]).toEqual([0, 1]);
  expect(again.json.tasks[0]).toMatchObject({
    delivery: { outcome: 'already_satisfied' },
    criteria: [{ passed: true, passed_at_preflight: true }],
  });
  const archived = box.git(
    'for-each-ref',
    '--format=%(refname)',
    join('refs/signalbox/archive', json.tasks[0].task_id),
  );
  expect(box.git('show', `${archived}:work.txt`)).toBe('wrong');
});
