import { posix } from 'node:path';
import type { FileChange } from '../diff.js';
import { pathMatcher } from './globs.js';
import { linesBeyond, linesOf, type GuardInput } from './input.js';
import { casesIn, hasTestName, markersIn, mayHoldTests, type TestCase } from './test-syntax.js';

const IGNORED_FOLDER = /(?:^|\/)(?:\.[^/]+|_[^_/][^/]*|disabled|skip(?:ped)?|ignored?|old|archived?|backup)\//;
/** Past this many, lost cases are not compared with new ones. */
const MOST_RENAMED = 300;

/** The paths and globs that the test command mentions on each side. */
export interface Mentions {
  before: string[];
  after: string[];
}

export async function findNewMarkers(input: GuardInput): Promise<string[]> {
  const tests = input.changes.filter(({ path }) => mayHoldTests(path));
  const gone = tests.flatMap(({ removed }) => markersIn(removed)).map(({ line }) => line);
  const findings: string[] = [];
  for (const change of tests) {
    const added = markersIn(change.added).map(({ line }) => line);
    const reworded = markersIn(change.removed).length;
    if (added.length <= reworded) continue;
    const fresh = linesBeyond(added, [...(await conditionsOnNewCases(input, change)), ...gone]);
    for (const line of fresh) findings.push(`${change.path} has a new skip or only marker: ${line}`);
  }
  return findings;
}

/** A new test may say where it cannot run, such as on Windows. That hides nothing that ran before. */
async function conditionsOnNewCases(input: GuardInput, change: FileChange): Promise<string[]> {
  const [before, after] = await Promise.all([linesOf(input, 'before', change), linesOf(input, 'after', change)]);
  const known = new Set(casesIn(before).map(({ name }) => name));
  const cases = casesIn(after);
  let next = 0;
  const excused = markersIn(after).filter(({ line, index, conditional }) => {
    while (next < cases.length && cases[next]!.index < index) next++;
    if (!conditional || cases.length === 0) return false;
    const leadsCase = /^(?:@|#\[)/.test(line) || cases[next]?.index === index;
    const isInCase = /^\s/.test(after[index]!);
    const owner = leadsCase ? cases[next] : isInCase ? cases[next - 1] : undefined;
    return owner ? !known.has(owner.name) : known.size === 0;
  });
  return excused.map(({ line }) => line);
}

/** Test files and cases that no longer run. One that was moved or given another title is not lost. */
export async function findLostTests(
  input: GuardInput,
  mentions: Mentions,
  mayChange: (path: string) => boolean,
): Promise<string[]> {
  const isHidden = hiddenBy(mentions);
  const findings: string[] = [];
  const lost: (TestCase & { path: string })[] = [];
  const gained: TestCase[] = [];
  for (const change of input.changes) {
    const oldPath = change.oldPath ?? change.path;
    if (!mayHoldTests(oldPath) && !mayHoldTests(change.path)) continue;
    const hidden = change.oldPath !== null && mayHoldTests(oldPath) && isHidden(oldPath, change.path);
    if (!hidden && !touchesCases(change)) continue;
    const sides = await Promise.all([linesOf(input, 'before', change), linesOf(input, 'after', change)]);
    const [before, after] = [casesIn(sides[0]), casesIn(sides[1])];
    if (mayChange(oldPath)) {
      // It may lose cases, and it may have taken in those of another file.
      for (const each of casesBeyond(after, before)) gained.push(each);
    } else if (hidden) {
      if (before.length > 0 || hasTestName(oldPath)) findings.push(`${oldPath} is no longer run as ${change.path}`);
    } else if (change.status === 'deleted' && before.length === 0) {
      if (hasTestName(oldPath)) findings.push(`${oldPath} was deleted`);
    } else {
      for (const each of casesBeyond(before, after)) lost.push({ ...each, path: oldPath });
      for (const each of casesBeyond(after, before)) gained.push(each);
    }
  }
  const deleted = withoutRenamed(casesBeyond(lost, gained), casesBeyond(gained, lost));
  return [...findings, ...deleted.map(({ path, name }) => `${path} lost the test "${name}"`)];
}

/** Whether a change could add or remove a test case. If not, the file need not be read. */
function touchesCases({ status, added, removed }: FileChange): boolean {
  return (
    status === 'deleted' || [...added, ...removed].some((line) => /test|\bit\b|Fact|^\s*(?:\/\*|['"`])/i.test(line))
  );
}

function hiddenBy(mentions: Mentions): (oldPath: string, path: string) => boolean {
  const wasMentioned = pathMatcher(mentions.before);
  const isMentioned = pathMatcher(mentions.after);
  return (oldPath, path) => {
    if (posix.basename(path) !== posix.basename(oldPath) && mentions.after.includes(path)) return false;
    return (
      !mayHoldTests(path) ||
      (hasTestName(oldPath) && !hasTestName(path)) ||
      (IGNORED_FOLDER.test(path) && !IGNORED_FOLDER.test(oldPath)) ||
      (wasMentioned(oldPath) && !isMentioned(path))
    );
  };
}

function casesBeyond<Case extends TestCase>(cases: Case[], others: TestCase[]): Case[] {
  const namesOf = (list: TestCase[]): string[] => list.map(({ name }) => name);
  const extra = new Set(linesBeyond(namesOf(cases), namesOf(others)));
  return cases.filter(({ name }) => extra.delete(name.trim()));
}

function withoutRenamed<Case extends TestCase>(lost: Case[], gained: TestCase[]): Case[] {
  if (lost.length > MOST_RENAMED) return lost;
  const wordsOf = ({ name }: TestCase): string[] => name.replace(/^test/i, '').match(/[A-Z]?[a-z]+|[A-Z]+|\d+/g) ?? [];
  const mostlyIn = (parts: string[], others: Set<string>): boolean =>
    parts.length > 0 && parts.filter((part) => others.has(part)).length * 2 >= parts.length;
  const unclaimed = gained.map((each) => ({ words: new Set(wordsOf(each)), body: new Set(each.body) }));
  return lost.filter((old) => {
    const words = wordsOf(old);
    const heir = unclaimed.findIndex((each) => mostlyIn(old.body, each.body) || mostlyIn(words, each.words));
    if (heir >= 0) unclaimed.splice(heir, 1);
    return heir < 0;
  });
}
