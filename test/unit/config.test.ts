import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { parseDuration } from '../../src/config/duration.js';
import { loadProtocol, parseProtocol, protocolJsonSchema } from '../../src/config/load.js';
import { Refusal } from '../../src/system/errors.js';

const CLAUDE = 'coder: {agent: claude}\n';
const root = mkdtempSync(join(tmpdir(), 'config-'));
afterAll(() => rmSync(root, { recursive: true }));

test.each([
  ['30m', 1_800_000],
  ['1.5s', 1500],
  ['500ms', 500],
  ['1h30m', 5_400_000],
  [' 1H 30 min ', 5_400_000],
  ['90', 90_000],
  ['0', 0],
  ...['', 'soon', '-1s', '1h30', '5 parsecs', '1e3', '1,5s', 's'].map((text) => [text, null] as [string, null]),
])('the duration %j is %j', (text, expected) => {
  expect(parseDuration(text)).toBe(expected);
});

test('a coder alone gets safe defaults, and judges too', () => {
  expect(parseProtocol('coder: {agent: codex, model: big}\nvalidators:\nlimits:\n')).toMatchObject({
    judge: { agent: 'codex', model: 'big' },
    delivery: 'branch',
    confinement: 'auto',
    policy: 'unanimous',
    test: null,
    validators: [],
    limits: { attempts: 3, agent_timeout: 1_800_000, budget_usd: null },
  });
  expect(parseProtocol('coder: {agent: external}').judge).toBeNull();
});

test('values stay as typed, and short forms are filled in', () => {
  const source = `coder: {agent: command, command: true}
judge: {agent: command, command: ./judge}
test: true
base: 1.10
prepare: npm ci
validators: [{id: 007, command: false}]
fleet: {address: "127.0.0.1:7233"}
limits: {check_timeout: 1.5, reworks: 0}`;
  expect(parseProtocol(source)).toMatchObject({
    coder: { command: 'true' },
    judge: { agent: 'command', command: './judge' },
    test: 'true',
    base: '1.10',
    prepare: { command: 'npm ci', inputs: [] },
    validators: [{ id: '007', command: 'false', phase: 'post', severity: 'blocker' }],
    fleet: {
      namespace: 'default',
      task_queue: 'signalbox',
      remote: 'origin',
      worker_timeout: 60_000,
      wait_timeout: 600_000,
    },
    limits: { check_timeout: 1500, reworks: 0 },
  });
});

test('a mode merges coder and limits, and replaces the rest', () => {
  const source = `coder: {agent: claude, model: big}
test: npm test
protected: [a]
limits: {attempts: 5, checks: 2}
modes:
  docs: {coder: {model: small}, limits: {checks: 1}, protected: [b], test: null}`;
  expect(parseProtocol(source, 'docs')).toMatchObject({
    coder: { agent: 'claude', model: 'small' },
    limits: { attempts: 5, checks: 1 },
    protected: ['b'],
    test: null,
  });
  expect(parseProtocol(source).test).toBe('npm test');
  expect(() => parseProtocol(source, 'constructor')).toThrow(
    expect.objectContaining({ code: 'unknown_mode', hint: 'Use one of: docs.' }),
  );
});

test('every problem is given at once, with its line', () => {
  const source = `${CLAUDE}tets: npm test\nlimits:\n  atempts: 2\n  checks: 0\nprepare:\n  command: x\n  input: [a]\n`;
  expect(() => parseProtocol(source)).toThrow(
    [
      '.signalbox/protocol.yml:2: tets is an unknown key; did you mean "test"?',
      '.signalbox/protocol.yml:4: limits.atempts is an unknown key; did you mean "attempts"?',
      '.signalbox/protocol.yml:5: limits.checks must be at least 1',
      '.signalbox/protocol.yml:8: prepare.input is an unknown key; did you mean "inputs"?',
    ].join('\n'),
  );
});

test.each([
  ['', ':1: coder is required'],
  ['- a', 'the protocol must be a mapping'],
  ['coder: {agent: cursor}', 'must be one of claude,'],
  ['coder: {agent: command}', 'coder.command is required'],
  ['coder: {agent: claude, command: x}', 'only used with agent: command'],
  ['coder: {agent: external}\njudge: {model: x}', ':2: judge.agent is required'],
  ['coder: {agent: external}\nvalidators: [{id: a, criteria: [b]}]', 'needs a judge'],
  [`${CLAUDE}modes:\n  x: {coder: {agent: command}}`, ':3: modes.x.coder.command is required'],
  [`${CLAUDE}validators:\n- {id: a, command: x}\n- {id: a, command: y}`, ':4: validators[1].id must be unique'],
  [`${CLAUDE}validators: [{id: scope, command: x}]`, 'built-in gate'],
  [`${CLAUDE}validators: [{id: a}]`, 'either command or criteria'],
  [`${CLAUDE}copy: [a/../../b]`, 'stay inside'],
  [`${CLAUDE}copy: [/etc/hosts]`, 'stay inside'],
  [`${CLAUDE}copy: [./.git/config]`, '.git folder'],
  [`${CLAUDE}limits: {agent_timeout: 30d}`, 'at most 24 days'],
  [`${CLAUDE}test: ! grep TODO src`, ':2: put quotes'],
  [`${CLAUDE}protected: [*.sql]`, ':2: put quotes'],
  [`${CLAUDE}test: npm\u00a0test`, ':2: replace the no-break space'],
  ['coder:\n\tagent: command\n\tcommand: x', /^(?!.*Implicit)[^]*:2: indent with spaces/s],
  [`${CLAUDE}test: a\ntest: b`, ':3: Map keys must be unique'],
])('%j is refused', (source, message) => {
  expect(() => parseProtocol(source)).toThrow(message);
});

test('the file may be missing, saved on Windows or too large', () => {
  expect(() => loadProtocol(root)).toThrow(expect.objectContaining({ code: 'no_protocol' }));
  mkdirSync(join(root, '.signalbox'));
  const path = join(root, '.signalbox/protocol.yml');
  writeFileSync(path, '\uFEFFcoder:\r\n  agent: claude\r\ntest: |\r\n  a\r\n  b\r\n');
  expect(loadProtocol(root).test).toBe('a\nb\n');
  writeFileSync(path, CLAUDE + '#'.repeat(2 ** 20));
  expect(() => loadProtocol(root)).toThrow('larger than the limit');
});

test('any text gives plain JSON or a refusal', () => {
  const token = fc.constantFrom(
    ...'coder test limits modes modules __proto__ validators prepare judge id << &a *a ! !!set 1 null ~ " # |'.split(
      ' ',
    ),
    ...[': ', '\n', '\n  ', '- ', '{', '}', '[', ']', ', ', ' ', '? ', '---'],
  );
  fc.assert(
    fc.property(fc.array(token, { maxLength: 14 }), (tokens) => {
      let protocol;
      try {
        protocol = parseProtocol(CLAUDE + tokens.join(''));
      } catch (error) {
        return error instanceof Refusal && /:\d+: /.test(error.message);
      }
      expect(JSON.parse(JSON.stringify(protocol))).toStrictEqual(protocol);
    }),
    { seed: 1, numRuns: 2000 },
  );
});

test('schema/protocol.schema.json is up to date (UPDATE_SCHEMA=1 rewrites it)', () => {
  const path = 'schema/protocol.schema.json';
  if (process.env.UPDATE_SCHEMA) writeFileSync(path, `${JSON.stringify(protocolJsonSchema(), null, 2)}\n`);
  expect(JSON.parse(readFileSync(path, 'utf8'))).toEqual(protocolJsonSchema());
});
