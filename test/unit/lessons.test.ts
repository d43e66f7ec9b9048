import { expect, test } from '@jest/globals';
import { matchLessons } from '../../src/work/agent/match-lessons.js';

const lesson = (id: string, title: string, files: string[] = []) =>
  ({ id, title, files, symptom: 'test: the test failed with an error', remedy: null, signature: id }) as any;
const LESSONS = [
  lesson('dates', 'Parse dates in the user time zone'),
  lesson('cache', 'Evict stale cache entries', ['src/cache.ts']),
  lesson('ports', 'Start the server on a free port'),
];
const matched = (text: string, signature: string | null = null, lessons = LESSONS) =>
  matchLessons(lessons, { text, signature }).map(({ id }) => id);

test('a lesson matches by its failure, its files or its words, best first', () => {
  expect(matched('Show each date in its time zone')).toEqual(['dates']);
  expect(matched('Rename things in ./src/cache.ts.')).toEqual(['cache']);
  expect(matched('Tidy src/cache.ts', 'ports')).toEqual(['ports', 'cache']);
});

test('the words that all tasks share match nothing', () => {
  expect(matched('Fix the test that failed with an error in lib/src/cache.ts')).toEqual([]);
});

test('at most three are given, the newest among equals', () => {
  const alike = ['a', 'b', 'c', 'd'].map((id) => lesson(id, 'Evict', ['cache.ts']));
  expect(matched('cache.ts', null, alike)).toEqual(['a', 'b', 'c']);
});
