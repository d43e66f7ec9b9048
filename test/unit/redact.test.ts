import { execFileSync } from 'node:child_process';
import { generateKeyPairSync } from 'node:crypto';
import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { createRedactor } from '../../src/system/redact.js';
import { findSecrets } from '../../src/system/secrets.js';
import { clip, plain, shellQuote, tail } from '../../src/system/text.js';

const TOKEN = `ghp_${'a1B2'.repeat(9)}`;
const KEY = generateKeyPairSync('ec', { namedCurve: 'P-256' }).privateKey.export({
  type: 'pkcs8',
  format: 'pem',
}) as string;
const BODY = KEY.split('\n').slice(1, -2);

test('finds secrets by kind and line, but no placeholders or bare headers', () => {
  expect(findSecrets(`one\nt = "${TOKEN}"\n${JSON.stringify(KEY)}`)).toEqual([
    { kind: 'GitHub token', line: 2 },
    { kind: 'private key', line: 3 },
  ]);
  expect(findSecrets(`ghp_${'x'.repeat(36)} AKIAIOSFODNN7EXAMPLE "-----BEGIN PRIVATE KEY-----"`)).toEqual([]);
});

test('hides known values in each of their forms, but not short ones', () => {
  const redact = createRedactor(['pa"ss(word', 'first line\nsecond line', 'on', 'db://me:sesame1@host']);
  expect(redact(`on pa"ss(word ${JSON.stringify('pa"ss(word')} second line sesame1`)).toBe(
    'on [redacted] "[redacted]" [redacted] [redacted]',
  );
});

test('hides tokens and passwords that it was not told of', () => {
  expect(
    createRedactor([])(`"a\\n${TOKEN}" \x1b[1m${TOKEN} https://me:pw@host/ Authorization: Basic dXNlcjpwdw==`),
  ).toBe('"a\\n[redacted]" \x1b[1m[redacted] https://me:[redacted]@host/ Authorization: Basic [redacted]');
});

test('hides a private key whole, line by line and inside JSON', () => {
  const text = `${KEY}afterwards\n`;
  const whole = createRedactor([])(text);
  expect(text.split('\n').map(createRedactor([])).join('\n')).toBe(whole);
  for (const redacted of [whole, JSON.parse(createRedactor([])(JSON.stringify(text)))]) {
    for (const line of BODY) expect(redacted).not.toContain(line.slice(0, 20));
    expect(redacted).toContain('afterwards');
  }
});

test('a key header with no body does not swallow the rest', () => {
  const text = 'expected -----BEGIN PRIVATE KEY-----\nat line 3\ndone';
  expect(createRedactor([])(text)).toBe(text);
});

test('plain keeps only text', () => {
  expect(plain('\x1b[31mé\x1b[0m\t\x1b]0;a title\x07b\0\r\n')).toBe('é\tb\n');
});

test('tail and clip stay within their limit and say what they cut', () => {
  const text = `start${'🙂'.repeat(500)}end`;
  expect(tail(text, 60)).toMatch(/^\[… \d+ characters cut …\]\n(🙂)+end$/u);
  expect(clip(text, 60)).toMatch(/^start(🙂)+\n\[… \d+ characters cut …\]\n(🙂)+end$/u);
  for (let limit = 0; limit < 80; limit++) {
    expect(Math.max(tail(text, limit).length, clip(text, limit).length)).toBeLessThanOrEqual(limit);
  }
  expect(clip('short', 5)).toBe('short');
});

test('quoted words reach a command unchanged', () => {
  const words = fc.sample(fc.string(), { seed: 1, numRuns: 300 });
  const output = execFileSync('sh', ['-c', `printf '%s\\n' ${words.map(shellQuote).join(' ')}`]);
  expect(output.toString()).toBe(`${words.join('\n')}\n`);
  expect(shellQuote('--file=a/b.txt')).toBe('--file=a/b.txt');
});
