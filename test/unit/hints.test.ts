import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { HINT_KINDS, parseHint } from '../../src/plans/hints.js';
import { compilePattern } from '../../src/plans/pattern.js';
import { Refusal } from '../../src/system/errors.js';

test.each<[string, object]>([
  ['shell: [ -f a_b* ] && echo \\n', { kind: 'shell', command: '[ -f a_b* ] && echo \\n', timeoutMs: null }],
  ['Shell:make timeout:1m30s', { kind: 'shell', command: 'make', timeoutMs: 90_000 }],
  ['shell: grep "timeout:5s" a', { kind: 'shell', command: 'grep "timeout:5s" a', timeoutMs: null }],
  ['file-exists: my docs/a.md', { kind: 'file-exists', path: 'my docs/a.md' }],
  ['file-absent: ..a', { kind: 'file-absent', path: '..a' }],
  ['grep: for x in y in a.py', { kind: 'grep', pattern: 'for x in y', path: 'a.py' }],
  ['no-grep: (?i)todo in a', { kind: 'no-grep', pattern: '(?i)todo', path: 'a' }],
  [
    'http: get http://localhost:$SIGNALBOX_PORT/a -> 200 contains "{"ok":1}"',
    { kind: 'http', method: 'GET', url: 'http://localhost:$SIGNALBOX_PORT/a', status: 200, contains: '{"ok":1}' },
  ],
  ['manual', { kind: 'manual' }],
])('[%s]', (source, expected) => {
  expect(parseHint(source)).toEqual({ source, ...expected });
});

test.each([
  ['shel: x', 'unknown kind'],
  ['symbol: f in a.rs', 'not supported'],
  ['shell:', 'well-formed'],
  ['shell: x timeout:0s', 'bad timeout'],
  ['shell: x timeout:5parsecs', 'bad timeout'],
  ['grep: x', 'well-formed'],
  ['grep: (?=x) in a', 'not valid'],
  ['grep: x in a/../../b', 'outside the repository'],
  ['file-exists: /etc/hosts', 'outside the repository'],
  ['http: GET file:///a -> 200', 'bad URL'],
  ['http: GET http://localhost', 'well-formed'],
])('[%s] is refused', (source, message) => {
  expect(() => parseHint(source)).toThrow(
    expect.objectContaining({ code: 'bad_hint', message: expect.stringContaining(message) }),
  );
});

test('patterns match by line, with any line ending, and never backtrack', () => {
  expect(compilePattern('(?i)^## greeting$').test('a\r\n## Greeting\r\nb')).toBe(true);
  expect(compilePattern('^b').test('ab')).toBe(false);
  expect(compilePattern('\\r\\n').test('a\r\n')).toBe(true);
  expect(compilePattern('^(a+)+$').test(`${'a'.repeat(5000)}!`)).toBe(false);
});

test('any text gives a hint or a refusal', () => {
  const piece = fc.oneof(fc.string({ unit: 'binary' }), fc.constantFrom(' in ', ' timeout:1s', '(', '\\', ' -> 200'));
  fc.assert(
    fc.property(fc.constantFrom(...HINT_KINDS), fc.array(piece), (kind, pieces) => {
      try {
        return parseHint(`${kind}: ${pieces.join('')}`).kind === kind;
      } catch (error) {
        return error instanceof Refusal;
      }
    }),
    { seed: 1, numRuns: 1000 },
  );
});
