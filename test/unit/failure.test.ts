import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from '@jest/globals';
import { failureExcerpt, failureGist, failureSignature } from '../../src/checks/failure.js';
import { ranZeroTests } from '../../src/checks/zero-tests.js';

const root = mkdtempSync(join(tmpdir(), 'failure-'));
afterAll(() => rmSync(root, { recursive: true }));

function nodeTest(code: string, reporter = 'tap') {
  const cwd = mkdtempSync(join(root, 'a tree '));
  const imports = "import test from 'node:test'; import assert from 'node:assert';";
  writeFileSync(join(cwd, 'a.test.mjs'), `${imports}\n${code}`);
  return spawnSync(process.execPath, ['--test', `--test-reporter=${reporter}`], { cwd, env: {}, encoding: 'utf8' })
    .stdout;
}

test.each(['tap', 'spec'])('real %s failures are equal unless a value differs', (reporter) => {
  const run = (value: number) => nodeTest(`test('sum', () => assert.strictEqual(${value}, 3));`, reporter);
  const first = failureSignature(run(1));
  expect(failureSignature(run(1))).toBe(first);
  expect(failureSignature(run(2))).not.toBe(first);
});

test.each([
  ['\x1b[31mFAIL\x1b[0m a (12 ms)\nFAIL b', 'FAIL b\r\nFAIL a'],
  ['connect ECONNREFUSED 127.0.0.1:4001, pid 12', 'connect ECONNREFUSED 127.0.0.1:5112, pid 977'],
  ['<Box at 0x7f3a2c001f10>\n== 1 failed in 0.12s ==', '<Box at 0x7f11aa00b2c0>\n== 1 failed in 10.5s =='],
  ['rootdir: /home/me/.signalbox/trees/1', 'rootdir: /home/me/.signalbox/trees/judge-2'],
  ['cannot open /tmp/tmpab12cd', 'cannot open /tmp/tmpzzqrst'],
])('%j fails like %j', (one, other) => {
  expect(failureSignature(one)).toBe(failureSignature(other));
});

test.each([
  ['Received: "5s"', 'Received: "6s"'],
  ['Received: "/api/v1/users"', 'Received: "/api/v2/users"'],
  ['FAIL /tmp/x/a.test.js', 'FAIL /tmp/x/b.test.js'],
])('%j does not fail like %j', (one, other) => {
  expect(failureSignature(one)).not.toBe(failureSignature(other));
});

test('an excerpt holds an early failure and the end', () => {
  const noise = 'some log line\n'.repeat(5000);
  const excerpt = failureExcerpt(`${noise}not ok 7 - sum\n  expected: 3\n${noise}# fail 1`, 2000);
  expect(excerpt).toMatch(/not ok 7 - sum\n {2}expected: 3[^]*# fail 1$/);
  expect(excerpt.length).toBeLessThanOrEqual(2000);
});

test('a real run of only skipped tests is zero', () => {
  expect(ranZeroTests(nodeTest("test.skip('a', () => {});"))).toBe(true);
  expect(ranZeroTests(nodeTest("test('a', () => {});"))).toBe(false);
});

const ZERO = [
  'No tests found, exiting with code 0',
  'Test Suites: 1 passed, 1 total\nTests:       2 skipped, 2 total',
  ' Test Files  1 passed (1)\n      Tests  2 skipped (2)',
  '  0 passing (1ms)\n  2 pending',
  '===== 2 skipped in 0.01s =====',
  'Ran 2 tests in 0.000s\n\nOK (skipped=2)',
  '?   \tapp\t[no test files]\nok  \tapp/b\t0.002s [no tests to run]',
  '--- SKIP: TestA (0.00s)\nPASS\nok  \tapp\t0.002s',
  'test result: ok. 0 passed; 0 failed; 1 ignored; 0 measured',
];
const SOME = [
  'Tests:       1 skipped, 10 passed, 11 total',
  '  3 passing (1ms)',
  'Ran 3 tests in 0.000s\n\nOK (skipped=2)',
  'ok  \tapp\t(cached)',
  'test result: ok. 2 passed; 0 failed',
];

test.each(ZERO)('%j is zero, unless another package ran tests', (output) => {
  expect(ranZeroTests(output)).toBe(true);
  expect(SOME.filter((other) => ranZeroTests(`${output}\n${other}`))).toEqual([]);
});

test('output of an unknown runner is not zero', () => {
  expect(ranZeroTests('all good')).toBe(false);
});

test('long warnings and the order of passing tests do not hide that two runs failed alike', () => {
  const run = (names: string[]) =>
    [
      ...names.flatMap((name) => Array(100).fill(`warning: ${name} is never used`)),
      ...Array.from({ length: 10 }, (_, index) => `running suite ${index}`),
      `test ${names[0]} ... ok`,
      'test sum ... FAILED',
      `test ${names[1]} ... ok`,
      '  left: 3',
    ].join('\n');
  const [one, other] = [run(['a', 'longer']), run(['longer', 'a'])].map((output) => failureExcerpt(output, 3000));
  expect(one).toMatch(/^…[^]*sum \.\.\. FAILED\n {2}left: 3$/);
  expect(failureSignature(one)).toBe(failureSignature(other));
});

test('a gist names the failed test and its values, however much follows them', () => {
  const listing = Array.from({ length: 30 }, (_, index) => `  ${index}| source`);
  const output = ['✓ adds', ' FAIL  sum > carries', 'at sum.js:3', 'Expected: 10', ...listing, 'a', 'b', 'exit 1'];
  expect(failureGist(output.join('\n'))).toBe(' FAIL  sum > carries\nat sum.js:3\nExpected: 10\n…\na\nb\nexit 1');
  expect(failureGist(listing.join('\n'), 2)).toBe('…\n  28| source\n  29| source');
});
