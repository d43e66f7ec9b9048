/** How tests look in common languages. */

const SOURCE = /\.(?:[cm]?[jt]sx?|py|go|rs|rb|java|kt|scala|cs|php|swift|exs|dart|c|cc|cpp|sh|bash|bats)$/;
const TEST_NAME = /(?:^|[._-])(?:tests?|spec|cy)\.\w+$|^test[_-]|(?:Tests?|Spec)\.\w+$|\.bats$/;
const TEST_FOLDER = /(?:^|\/)(?:tests?|__tests__|specs?|e2e)\//i;
const NOT_RUN = /(?:^|\/)(?:_*fixtures?_*|testdata|node_modules|vendor)\//;
/** Longer lines are generated, and only their start is looked at. */
const LONGEST_LINE = 500;

export function hasTestName(path: string): boolean {
  const name = path.slice(path.lastIndexOf('/') + 1);
  if (name.endsWith('.py')) return /^test|_test\.py$/.test(name);
  return name.endsWith('.go') ? name.endsWith('_test.go') : SOURCE.test(name) && TEST_NAME.test(name);
}

/** Rust keeps tests in any source file. */
export function mayHoldTests(path: string): boolean {
  if (NOT_RUN.test(path) || !SOURCE.test(path)) return false;
  return hasTestName(path) || TEST_FOLDER.test(path) || /\.rs$|(?:^|\/)conftest\.py$/.test(path);
}

export interface TestCase {
  name: string;
  /** The index of the line that declares it. */
  index: number;
  /** The lines up to the next case, without boilerplate such as `});`. */
  body: string[];
}

const NAMED_CASES = [
  /^(?:await )?(?:t\.|Deno\.)?[xf]?(?:it|test|specify)(?:\.(?:only|skip|todo|concurrent|serial|failing|fails|fixme|each\(.*\)))* ?[( ] ?(['"`])(?<name>.*?)(?<!\\)\1/,
  /^(?:async )?def (?<name>test\w*)/,
  /^func (?:\(\w+ \*?\w+\) )?(?<name>(?:Test(?!Main\b)|Fuzz|Example|test)\w*)\(/,
  /^(?:public )?function (?<name>test\w+)/,
  /^TEST(?:_[FP]|_CASE)?\((?<name>[^)]+)/,
  /^@test (['"])(?<name>.*)\1/,
];
const CASE_ATTRIBUTE = /^(?:#\[(?:\w+::)?(?:rs)?test\b|@(?:Parameterized)?Test\b|\[(?:Fact|Theory|Test|TestMethod)\b)/;
const FUNCTION = /\b(?:fn|void|fun|func|Task) (?<name>\w+|`[^`]+`)/;
const OPEN_CALL = /^(?:it|test)(?:\.\w+)*\($/;

export function casesIn(lines: string[]): TestCase[] {
  const cases: TestCase[] = [];
  let previous = '';
  let attributed = false;
  for (const [index, current] of uncommented(lines).entries()) {
    // Formatters move a long title to the next line.
    const line = OPEN_CALL.test(previous) ? previous + current : current;
    previous = current;
    attributed ||= CASE_ATTRIBUTE.test(line);
    const patterns: RegExp[] = attributed ? [FUNCTION] : NAMED_CASES;
    const match = patterns.find((pattern) => pattern.test(line))?.exec(line);
    if (match) {
      cases.push({ name: match.groups!.name!, index, body: [] });
      attributed = false;
    }
    const rest = match ? line.slice(match.index + match[0].length) : line;
    if (/\w\w/.test(rest.replace(/async|function|testing|self|test|\bend\b/g, ''))) cases.at(-1)?.body.push(rest);
  }
  return cases;
}

function uncommented(lines: string[]): string[] {
  let inComment = false;
  return lines
    .map((line) => line.trim())
    .map((line) => {
      if (!inComment && !line.startsWith('/*')) return line.slice(0, LONGEST_LINE);
      inComment = !line.includes('*/');
      return '';
    });
}

const MARKERS = [
  /\b(?:it|test|describe|suite|context|specify|t|this|ctx)(?:\.\w+)?\.(?:skip|only|todo|fixme|failing|fails|skipIf|runIf) ?[(.`](?!\w+\)[.;])/,
  /^(?:[xf](?:it|describe)|xtest|xcontext|xspecify) ?[( ] ?""/,
  /\b(?:it|test|describe|suite)\("", ?\{[^}]*\b(?:skip|only|todo) ?:(?! ?false)/,
  /\bpytest\.(?:mark\.)?(?:skip|skipif|xfail|importorskip)\b|^@mark\.(?:skip|xfail)|^__test__ ?= ?False/,
  /^@(?:unittest\.)?(?:skip|skipIf|skipUnless|expectedFailure)\b|\.skipTest\(|\braise (?:unittest\.)?SkipTest/,
  /\b(?:t|b|tb|T\(\))\.Skip(?:f|Now)?\(|^\/\/ ?(?:go:build|\+build) ignore/,
  /^(?:#\[test\] ?)?#\[(?:cfg_attr\(.*, ?)?ignore\b/,
  /^@(?:Disabled|Ignore)|^\[Ignore\b|^\[(?:Fact|Theory)\(Skip|\bmarkTest(?:Skipped|Incomplete)\(|\bXCTSkip|\bGTEST_SKIP\b/,
  /^(?:skip|pending)(?:$|[( ]"")|^@(?:module)?tag :skip/,
];
const CONDITIONAL = /^if\b|skip_?if|skipUnless|runIf|importorskip|cfg_attr|skip ?:(?! ?(?:true|""))/i;

/** Lines that skip a test or single one out. A marker inside a string or a comment is only text. */
export function markersIn(lines: string[]): { line: string; index: number; conditional: boolean }[] {
  const code = lines.map((line) =>
    line
      .trim()
      .slice(0, LONGEST_LINE)
      .replace(/(['"`])(?:\\.|(?!\1)[^\\])*\1/g, '""')
      .replace(/(?:\/\/(?!go:build| ?\+build)|#(?!\[)|^\/?\*).*/, ''),
  );
  return code.flatMap((line, index) => {
    if (!MARKERS.some((marker) => marker.test(line))) return [];
    const conditional = CONDITIONAL.test(line) || /^if\b/.test(code[index - 1] ?? '');
    return [{ line: lines[index]!.trim().slice(0, 120), index, conditional }];
  });
}
