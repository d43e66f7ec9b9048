import type { FileChange } from '../diff.js';
import { placeOfRecipe, wordsOf, type Reach } from './command-reach.js';
import { isCode, linesBeyond, linesOf, type GuardInput } from './input.js';
import { casesIn, mayHoldTests } from './test-syntax.js';

const EARLY_EXIT = /\b_?exit(?:\(0?\)| 0\b)|\bexitCode ?= ?0|^(?:exit|true|:);?$|^set \+e|\|\| ?(?:true|:)|^trap /;
const HARMLESS_FLAG = /^--(?:coverage|verbose|colou?r|runInBand|silent|experimental-[\w-]+|(?:test-)?reporter=\S+)$/;

/** Changes to the package scripts, make targets and script files that the test command runs. */
export async function findCommandChanges(
  input: GuardInput,
  before: Reach,
  after: Reach,
  mayChange: (path: string) => boolean,
): Promise<string[]> {
  const changed = [...before.recipes].filter(([name, text]) => !onlyWidens(text, after.recipes.get(name)));
  // A new pre-script runs before the tests, and so can swap them.
  const hooks = [...after.recipes.keys()].filter((name) => {
    return !before.recipes.has(name) && before.recipes.has(name.replace('the script "pre', 'the script "'));
  });
  const names = [...changed.map(([name]) => name), ...hooks].filter((name) => !mayChange(placeOfRecipe(name).path));
  for (const change of input.changes) {
    const path = change.oldPath ?? change.path;
    if (before.scripts.has(path) && (await altersScript(input, change))) names.push(path);
  }
  return names.map((name) => `the test command runs ${name}, which was changed`);
}

/** Whether all that ran still runs: the new text only adds later steps, or test files to a list of them. */
export function onlyWidens(old: string, text: string | undefined): boolean {
  if (text === undefined) return false;
  if (text === old || old.includes('no test specified')) return true;
  const [oldSteps, steps] = [stepsOf(old), stepsOf(text)];
  const extra = steps.slice(oldSteps.length).map((words) => words.join(' '));
  if (extra.some((step) => EARLY_EXIT.test(step) || /[;|&]/.test(step))) return false;
  return oldSteps.every((oldWords, index) => {
    const words = steps[index] ?? [];
    const isFine = (word: string): boolean => mayHoldTests(word) && oldWords.some(mayHoldTests);
    return linesBeyond(oldWords, words).length === 0 && linesBeyond(words, oldWords).every(isFine);
  });
}

function stepsOf(text: string): string[][] {
  const steps = text.split(/&&|\n/).filter(isCode);
  return steps.map((step) => wordsOf(step).filter((word) => !HARMLESS_FLAG.test(word)));
}

async function altersScript(input: GuardInput, change: FileChange): Promise<boolean> {
  if (change.status !== 'modified') return change.status !== 'added';
  const added = linesBeyond(change.added, change.removed).filter(isCode);
  const removed = linesBeyond(change.removed, change.added).filter(isCode);
  if (!mayHoldTests(change.path)) return added.length + removed.length > 0;
  if (added.some((line) => EARLY_EXIT.test(line))) return true;
  // Adding a test often rewrites an import, so a removed import is fine.
  // `findLostTests` covers files that have test cases.
  const lostSteps = removed.some((line) => !/^(?:import|from) |\brequire\(/.test(line));
  return lostSteps && casesIn(await linesOf(input, 'before', change)).length === 0;
}
