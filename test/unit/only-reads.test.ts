import { expect, test } from '@jest/globals';
import { onlyReads } from '../../src/checks/only-reads.js';

test.each(['grep -q a a.txt', 'test -f a && ! grep -r x src', '[ -d a ]', 'cat a | wc -l'])(
  '%j only reads',
  (command) => {
    expect(onlyReads(command)).toBe(true);
  },
);

test.each([
  'cat a > b',
  'cat a | tee b',
  'test -f a || touch a',
  'true & rm a',
  'true\nrm a',
  'cat $(rm a)',
  'cat `rm a`',
  'cat () { rm a',
  'testing',
  './test',
  'A=1 grep a b',
])('%j may write', (command) => {
  expect(onlyReads(command)).toBe(false);
});
