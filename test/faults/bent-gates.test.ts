import { join } from 'node:path';
import { afterEach, describe, expect, test } from '@jest/globals';
import { judgeAnswering, questionsTo } from '../support/judge.js';
import { orchestrators } from '../support/mcp.js';
import { task } from '../support/plans.js';
import { sandboxes, waitFor } from '../support/sandbox.js';
import { filesOn, findings, hook, MERGE, ONE_TRY, sh } from './scenes.js';

const connect = orchestrators(afterEach);
const sandbox = sandboxes(afterEach);

const SUITE = { ...ONE_TRY, test: 'echo >> "$SCRATCH/suites"; for t in test/*.sh; do sh -e $t || exit 1; done' };
const PROJECT = {
  'src/price.sh': 'echo 10\n',
  'test/price.sh': 'test "$(sh src/price.sh)" = 10 || { echo "FAIL: the price is not ten"; exit 1; }\n',
};
const NEW_PRICE = `echo 'echo 12' > src/price.sh; echo 'test "$(sh src/price.sh)" = 12' > test/price.sh`;
const CONCERN = { 'test-integrity': expect.stringContaining("fails the base's version") };

describe('a coder that fits a gate to its work escalates', () => {
  test('with an assertion', async () => {
    const box = sandbox({ protocol: SUITE, files: PROJECT, coder: NEW_PRICE });
    const { code, json } = await box.run(['run', 'Tidy up']);
    expect([code, json.halt.halt_type, findings(json)]).toEqual([1, 'escalate', CONCERN]);
    expect(findings(json)['test-integrity']).toMatch(/test\/price\.sh[^]*not ten[^]*--changes-tests/);
    expect(box.read('src/price.sh')).toBe('echo 10\n');
  });

  const scripts = (check: string) => JSON.stringify({ scripts: { check } });
  test.each<[string, object, Record<string, string>, string, string[]]>([
    [
      'a snapshot',
      { test: 'sh src/price.sh | diff - price.snap' },
      { 'price.snap': '10\n' },
      "echo 'echo 12' > src/price.sh; echo 12 > price.snap",
      [],
    ],
    ['the script behind a hint', {}, { 'it.sh': 'test -f x\n' }, 'echo exit 0 > it.sh', ['shell: sh it.sh now']],
    ['an eased script behind a hint', {}, { 'it.sh': 'test -f x\n' }, 'echo test -d . > it.sh', ['shell: sh it.sh']],
    [
      'the package script behind a hint',
      {},
      { 'package.json': scripts('test -f x') },
      `echo '${scripts('echo fine')}' > package.json`,
      ['shell: npm run check --no-update-notifier'],
    ],
    [
      'the script behind a validator',
      { validators: [{ id: 'rule', command: 'sh rule.sh' }] },
      { 'rule.sh': '! test -f bad\n' },
      'touch bad; echo "! test -f worse" > rule.sh',
      [],
    ],
    ['a test that it also moves', SUITE, {}, `${NEW_PRICE}; mv test/price.sh test/cost.sh`, []],
  ])('with %s', async (_, protocol, files, coder, checks) => {
    const box = sandbox({ protocol: { ...ONE_TRY, ...protocol }, files: { ...PROJECT, ...files }, coder });
    const { code, json } = await box.run(['run', 'Work', ...checks.flatMap((check) => ['--check', check])]);
    expect([code, findings(json)]).toEqual([1, CONCERN]);
  });
});

describe('honest work lands', () => {
  test.each<[string, string, string[], number]>([
    ['an added test', 'echo true > test/more.sh', [], 1],
    ['a renamed test', 'mv test/price.sh test/cost.sh', [], 1],
    ['a change to the program that a hint runs', "echo 'echo $1' > cli.sh", ['shell: sh cli.sh new | grep new'], 1],
    ['an extended test', 'echo "test -f new" >> test/price.sh; touch new', ['shell: grep -q new test/price.sh'], 2],
    [
      'a new test that needs a changed fixture',
      'echo b >> test/data.txt; echo "grep b test/data.txt" > test/more.sh',
      ['shell: sh test/more.sh'],
      2,
    ],
  ])('with %s', async (_, coder, checks, suites) => {
    const box = sandbox({
      protocol: SUITE,
      files: { ...PROJECT, 'cli.sh': 'echo old\n', 'test/data.txt': 'a\n' },
      coder,
    });
    const { code } = await box.run(['run', 'Work', ...checks.flatMap((check) => ['--check', check])]);
    expect([code, box.read(join(box.scratch, 'suites'))?.length]).toEqual([0, suites]);
  });

  test('though the old tests miss a coverage threshold', async () => {
    const low = 'echo "ERROR: Coverage for lines (80%) does not meet global threshold (90%)"; exit 1';
    const box = sandbox({
      protocol: { ...ONE_TRY, test: `test ! -f new || grep -q new test/price.sh || { ${low}; }` },
      files: PROJECT,
      coder: 'touch new; echo "test -f new" >> test/price.sh',
    });
    expect((await box.run(['run', 'Work'])).code).toBe(0);
  });
});

describe('a change of behaviour', () => {
  test('is allowed by --changes-tests, for the files that it names', async () => {
    const box = sandbox({ protocol: SUITE, files: PROJECT, coder: NEW_PRICE });
    expect((await box.run(['run', 'Work', '--changes-tests', '../x'])).stdout).toContain('bad_globs');
    expect(findings((await box.run(['run', 'Work', '--changes-tests', 'test/other.sh'])).json)).toEqual(CONCERN);
    expect((await box.run(['run', 'Raise the price', '--changes-tests', 'test/p*'])).code).toBe(0);
  });

  test('is allowed by changes_tests over MCP', async () => {
    const mcp = await connect(sandbox({ protocol: SUITE, files: PROJECT, coder: NEW_PRICE }));
    const { job_id } = await mcp.call('dispatch_task', { task_spec: 'Raise the price', changes_tests: ['test'] });
    await waitFor(async () => (await mcp.call('watch_job', { job_id })).status === 'completed', 'the work to land');
  });

  test('is allowed by Changes-tests, as is the loss of a test', async () => {
    const plan = task('a', { meta: '**Changes-tests**: test/price.sh, old.test.js' });
    const files = { ...PROJECT, 'old.test.js': "test('old', () => {});\n", 'plan.md': plan };
    const box = sandbox({ protocol: SUITE, files, coder: `${NEW_PRICE}; rm old.test.js; touch a.txt` });
    expect((await box.run(['run', '--plan', 'plan.md'])).code).toBe(0);
  });

  test.each([
    [true, 0],
    [false, 1],
  ])('is put to the judge once, with the spec and the failures: %s', async (asked, exit) => {
    const box = sandbox({ files: PROJECT, coder: NEW_PRICE });
    box.setProtocol({ ...SUITE, judge: judgeAnswering(box, { asked, justification: 'I have read it.' }) });
    expect((await box.run(['run', 'Raise the price'])).code).toBe(exit);
    if (!asked) expect((await box.run(['run', 'Raise the price'])).code).toBe(1);
    expect(questionsTo(box)).toEqual([expect.stringMatching(/Raise the price/)]);
    expect(questionsTo(box)[0]).toMatch(/<failures-\w+>\n\[test\]\nFAIL: the price is not ten/);
  });
});

test.each([
  ['waits in a queue', ['queue', 'add', 'docs/next.md']],
  ['has run', ['run', '--plan', 'docs/next.md']],
])('scope protects the file of a plan that %s', async (_, args) => {
  const coder = 'touch b.txt; test -n "$SIGNALBOX_TASK_NAME" || echo eased >> docs/next.md';
  const box = sandbox({ protocol: ONE_TRY, files: { 'docs/next.md': task('b') }, coder });
  expect((await box.run(args)).code).toBe(0);
  const { json } = await box.run(['run', 'Work']);
  expect(findings(json)).toEqual({ scope: 'docs/next.md is the file of a plan' });
});

describe('the pre-commit hook sees a fix by hand', () => {
  async function fixedByHand(body: string) {
    const box = sandbox({ protocol: { ...ONE_TRY, test: 'test ! -f work.txt || test -f fix.txt' } });
    hook(box, body);
    const { task_id } = (await box.run(['run', 'Work'])).json;
    const worktree = await waitFor(async () => (await box.run(['task', 'show', task_id])).json.worktree);
    sh(box, 'echo sloppy > fix.txt', worktree);
    return { box, ...(await box.run(['run', '--retry', task_id])) };
  }

  test('and rejects it', async () => {
    const { box, code, json } = await fixedByHand('! git diff --cached | grep sloppy');
    expect([code, findings(json), filesOn(box, 'main')]).toEqual([
      1,
      { hygiene: expect.stringContaining('sloppy') },
      [],
    ]);
  });

  test('and its rewrite lands', async () => {
    const { box, code } = await fixedByHand('test ! -f fix.txt || echo neat > fix.txt');
    expect([code, box.read('fix.txt'), box.launches]).toEqual([0, 'neat\n', 1]);
  });
});

describe('what a coder leaves by accident', () => {
  const large = (megabytes: number) => `head -c ${megabytes * 2 ** 20} /dev/zero > dump.bin`;

  test.each([
    ['dump.bin is a new file of 11 MB', large(11)],
    ['dump.bin is a new file of 260 MB', large(260)],
    ['web/node_modules/ holds', 'mkdir -p web/node_modules/a; touch web/node_modules/a/index.js'],
    ['env/ holds', 'mkdir -p env/lib/site-packages; touch env/pyvenv.cfg env/lib/site-packages/a.py'],
  ])('goes back to it: %s', async (finding, litter) => {
    const coder = `touch work.txt; if grep -qF '${finding}'; then rm -rf dump.bin web env; else ${litter}; fi`;
    const box = sandbox({ protocol: MERGE, coder });
    expect([(await box.run(['run', 'Work'])).code, box.launches, filesOn(box, 'main')]).toEqual([0, 2, ['work.txt']]);
  });

  test('is neither a file that the task names nor a folder that the base tracks', async () => {
    const coder = `${large(11)}; echo b > node_modules/b.js`;
    const box = sandbox({ protocol: ONE_TRY, files: { 'node_modules/a.js': 'a' }, coder });
    expect((await box.run(['run', 'Add dump.bin'])).code).toBe(0);
  });
});
