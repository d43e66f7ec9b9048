import { plain } from '../system/text.js';

/** Lines that show that a runner was there, whether or not it ran anything. */
const REPORTS = [
  /^No tests found\b|^Tests: .*\d+ total/, // jest
  /^No test files found\b|^Tests {2}(?:no tests|\d+ (?:skipped|todo))/, // vitest
  /^[#ℹ] pass \d+$/, // node:test
  /^\d+ passing\b/, // mocha
  /^(?:=+ )?(?:no tests ran|\d+ (?:skipped|deselected|warnings?|tests? collected)\b.*) in [\d.]+ ?s/, // pytest
  /^\?\s+\S+\s+\[no test files\]|^ok\s.*\[no tests to run\]|^--- SKIP: /, // go
  /^test result: ok\./, // cargo
  /^0 (?:examples|specs), 0 failures/, // RSpec, Jasmine
];

/** Lines that show that at least one test ran. */
const RAN = [
  /(?:^|[^\d.])[1-9]\d* (?:passed|failed|passing|failing|xfailed|xpassed)\b/,
  /^[#ℹ] (?:pass|fail) [1-9]/,
  /^--- (?:PASS|FAIL): /,
  /^[1-9]\d* (?:examples?|specs?), \d+ failure/,
];
const GO_PACKAGE_PASSED = /^ok\s+\S+\s+(?:[\d.]+s|\(cached\))(?!.*\[no tests to run\])/;
/** These count files, not tests. */
const FILE_COUNTS = /^Test (?:Suites:|Files )/;

/** Whether known runners reported, and none of them ran a test. Output that is not understood is not zero. */
export function ranZeroTests(output: string): boolean {
  let reported = false;
  let goSkipped = false;
  let unittestRan = 0;
  for (const whole of plain(output).split('\n')) {
    const trimmed = whole.trim().slice(0, 300);
    // Workspace tools put the package's name before each line.
    const line = trimmed.replace(/^(?:\S+ test: |\S+:test: |\[[\w@/-]+\]:? ) */, '');
    if (FILE_COUNTS.test(line)) continue;
    if (RAN.some((pattern) => pattern.test(line))) return false;
    if (GO_PACKAGE_PASSED.test(line) && !goSkipped) return false;
    if (/^ok\s|^--- SKIP: /.test(line)) goSkipped = line.startsWith('---');

    const ran = /^Ran (\d+) tests? in /.exec(line);
    const skipped = /^OK \(skipped=(\d+)/.exec(line);
    unittestRan += Number(ran?.[1] ?? 0) - Math.min(unittestRan, Number(skipped?.[1] ?? 0));
    reported ||= ran !== null || REPORTS.some((pattern) => pattern.test(line));
  }
  return reported && unittestRan === 0;
}
