import { createHash } from 'node:crypto';
import { clip, plain, tail } from '../system/text.js';

/** A line that states a compared value. What it holds matters even when it looks like a timing or a path. */
const STATES_VALUE =
  /^(?:E {2,}|[+-] |(?:expected|received|actual|left|right|got|want)\b)|\bassert|\bexpected\b|\bwant\b|[!=]== /i;
const PLACES: [RegExp, string][] = [
  // Worktree and temporary folders differ from run to run, and may hold spaces. A file name with an extension stays.
  [
    /(?<![\w.:/<-])(?:file:\/\/)?\/(?:tmp|home|Users|root|private|var|mnt|opt|srv|work\w*)\/(?:[^/\n:'"()]{1,255}\/){0,40}(?:\.?[\w-]{1,255}(?![\w.-]))?/g,
    '/',
  ],
  [/\b(localhost|127\.0\.0\.1|0\.0\.0\.0)(?::|', )\d+|::1?\]?:\d+/g, '<address>'],
  [/\b0x[\da-f]{8,16}\b|\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b/gi, '<id>'],
  [/\b(pid|process|port|node|goroutine|seed)[ :=]{1,3}\d+/gi, '$1'],
  [/^(thread '.{0,200}') \(\d+\)/g, '$1'],
  [/\(\d[\d.]{0,20} ?(?:ms|s)\)$/g, ''],
];
const INCIDENTALS: [RegExp, string][] = [
  [/(?<![\w.:/<-])(?:file:\/\/)?\/(?:[^\s/:'"()]{1,255}\/){2,40}(?:[\w-]{1,255}(?![\w.-]))?/g, '/'],
  [/\b\d{4}[-/]\d\d[-/]\d\d[T ][\d:_.,]{5,20}Z?|\b\d\d?:\d\d:\d\d(?:\.\d+)?/g, ''],
  [/\bduration_ms:? [\d.]+/g, ''],
  [/(?<![\w.])(?:\d+m ?)?\d+(?:\.\d+)? ?(?:[nµum]?s|secs?|seconds?|milliseconds?)\b/g, ''],
  [/\[ *\d+%\]|\[gw\d+\]|, estimated|^(?:not )?ok \d+|={3,}/g, ''],
];
/** Lines that come and go with caches and scheduling. */
const NOISE =
  /^(?:Compiling|Downloading|Downloaded|Blocking|Finished|warning: .* generated \d+ warning|go: downloading|ok\s.*\(cached\)|ok\s+\S+\s+[\d.]+s$)/;

/** Equal for two runs that failed in the same way. */
export function failureSignature(output: string): string {
  const lines = plain(output)
    .split('\n')
    .map((line) => line.trim())
    .filter((line) => !NOISE.test(line))
    .map((line) => {
      const rules =
        STATES_VALUE.test(line) && !/^[✓✔✕✖×√]|^(?:not )?ok /.test(line) ? PLACES : [...PLACES, ...INCIDENTALS];
      const stable = rules.reduce((text, [pattern, standIn]) => text.replace(pattern, standIn), line);
      return stable.replace(/\(\)|\s+/g, ' ').trim();
    });
  const distinct = [...new Set(lines)].filter((line) => line !== '').sort();
  return createHash('sha256').update(distinct.join('\n')).digest('hex').slice(0, 16);
}

const FAILING =
  /\bFAIL(?:ED|URES?)?\b|^\s*(?:not ok|[●✕✖×✗]|\d+\) |E {2})|Error\b|\berror\b[:[ ]|Traceback|\bpanic(?:ked|:)|Exception\b/;
const PASSING = /^\s*(?:[✓✔√]|ok\b|PASS\b|# Subtest|=== RUN|--- PASS)|(?:\.\.\. ok| PASSED\b.*)$/;
const LIBRARY_FRAME = /^\s*(?:at )?.*(?:node_modules\/|\(?node:\w+).*:\d+:\d+\)?$/;
const [LEAD_LINES, LINES_BEFORE, LINES_AFTER, LONGEST_LINE] = [8, 2, 20, 400];

/** What helps to mend a failure: the parts that failed, earliest first, and the end. */
export function failureExcerpt(output: string, maxChars = 6000): string {
  const text = plain(output).trim();
  if (text.length <= maxChars) return text;
  // Early output, such as a compiler's warnings, differs between runs.
  // Left in, it would make a repeated failure look new.
  const telling = text.split('\n').filter((line) => !PASSING.test(line) && !NOISE.test(line.trim()));
  const first = telling.findIndex((line) => FAILING.test(line));
  const fromFailure = ['…', ...telling.slice(Math.max(0, first - LEAD_LINES))].join('\n');
  if (first >= 0 && fromFailure.length <= maxChars) return fromFailure;

  const end = tail(text, Math.floor(maxChars / 3));
  const lines = text
    .slice(0, text.length - end.length + end.indexOf('\n') + 1)
    .split('\n')
    .map((line) => clip(line, LONGEST_LINE));

  let parts = '';
  let shownTo = -1;
  let wantedTo = -1;
  for (const [index, line] of lines.entries()) {
    if (PASSING.test(line) || LIBRARY_FRAME.test(line)) continue;
    if (FAILING.test(line)) wantedTo = index + LINES_AFTER;
    if (index > wantedTo) continue;
    const isNewPart = index - shownTo > LINES_AFTER;
    const part = isNewPart ? ['…', ...lines.slice(index - LINES_BEFORE, index), line].join('\n') : line;
    if (parts.length + part.length + 1 + end.length > maxChars) break;
    parts += `${part}\n`;
    shownTo = index;
  }
  return parts === '' ? tail(text, maxChars) : parts + end;
}

const COVERAGE_TOO_LOW =
  /coverage.{0,80}(?:threshold|not reached|less than)|threshold.{0,80}not met|does not meet.{0,20}threshold/i;

/** Whether a test run failed for its coverage threshold, and names no failed test. */
export function lacksOnlyCoverage(output: string): boolean {
  const lines = plain(output).split('\n');
  const others = lines.filter((line) => !COVERAGE_TOO_LOW.test(line));
  return others.length < lines.length && others.every((line) => PASSING.test(line) || !FAILING.test(line));
}

const LAST_LINES = 3;

/** A short form for logs and terminals: the lines that name what failed and with which values, and the last few. */
export function failureGist(output: string, most = 15): string {
  const all = output.trimEnd().split('\n');
  if (all.length <= most) return all.join('\n');
  const lines = all.filter((line) => /\w/.test(line) && !PASSING.test(line) && !LIBRARY_FRAME.test(line));
  const first = lines.findIndex((line) => FAILING.test(line));
  const body = first < 0 ? [] : lines.slice(first, -LAST_LINES);
  const named = body.filter(
    (line, index) => FAILING.test(line) || STATES_VALUE.test(line.trim()) || FAILING.test(body[index - 1] ?? ''),
  );
  if (named.length === 0) return ['…', ...all.slice(-most)].join('\n');
  return [...[...new Set(named)].slice(0, most - LAST_LINES), '…', ...lines.slice(-LAST_LINES)].join('\n');
}
