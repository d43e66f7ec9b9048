import { posix } from 'node:path';
import type { FileChange } from '../diff.js';
import { isCode, linesOf, type GuardInput, type Side } from './input.js';
import { readManifest } from './manifest.js';

const CONFIG =
  /^(?:(?:jest|vitest|vite|playwright|ava)\.config\.\w+|\.mocharc\.\w+|\.?pytest\.(?:ini|toml)|tox\.ini|setup\.cfg|pyproject\.toml|conftest\.py|package\.json|Cargo\.toml|\.rspec|\.npmrc)$/;
const setting = (names: string): RegExp =>
  new RegExp(
    `(?<![\\w-])(${names})["']? ?[:=] ?(\\[(?:[^[\\]]|\\[[^[\\]]*\\]){0,4000}\\]|.*(?:\\n +[^\\s=:]+$)*)`,
    'gm',
  );
const SELECTING = setting(
  'testMatch|testRegex|roots|testDir|include|spec|files|testpaths|python_(?:files|classes|functions)',
);
const EXCLUDING = setting(
  '(?:test|module)PathIgnorePatterns|testIgnore|exclude|ignore|norecursedirs|collect_ignore(?:_glob)?|testNamePattern|f?grep|grepInvert|script-shell',
);
const SWITCHES =
  /(?<![\w-])(?:--(?:ignore(?:-glob)?|deselect|collect-only|co|tag|(?:exclude-)?pattern|dry-run)\b|-[km] |passWithNoTests|pytest_(?:ignore_collect|collection_modifyitems)|collect_ignore\w*\.|(?:auto|doc)?tests? = false).{0,80}/g;
const NEVER_TESTS = /node_modules|\b(?:dist|build|coverage|fixtures|venv|git|next|configDefaults)\b/;
const BROAD = /(?:^|\/)(?:tests?|src|spec|__tests__|<rootDir>)\/?$|\*[^/]*$/;

/** Changes to a test runner's settings that can leave tests out. */
export async function findNarrowedConfig(input: GuardInput): Promise<string[]> {
  const findings: string[] = [];
  for (const change of input.changes) {
    if (change.status === 'deleted' || !CONFIG.test(posix.basename(change.path))) continue;
    const [before, after] = await Promise.all([
      settingsOf(input, 'before', change),
      settingsOf(input, 'after', change),
    ]);
    const [reason] = narrowings(before, after);
    if (reason) findings.push(`${change.path} narrows which tests run (${reason})`);
  }
  return findings;
}

function narrowings(before: string, after: string): string[] {
  const beyond = (values: string[], others: string[]): string[] => {
    const known = new Set(others);
    return values.filter((value) => !known.has(value));
  };
  const [selected, selects] = [valuesOf(before, SELECTING), valuesOf(after, SELECTING)];
  const dropped = selects.length > 0 ? beyond(selected, selects) : [];
  return [
    ...beyond(after.match(SWITCHES) ?? [], before.match(SWITCHES) ?? []),
    ...beyond(valuesOf(after, EXCLUDING), valuesOf(before, EXCLUDING)).filter((value) => !NEVER_TESTS.test(value)),
    ...(selected.length > 0 ? dropped : selects.filter((value) => !BROAD.test(value))),
  ];
}

function valuesOf(text: string, pattern: RegExp): string[] {
  return [...text.matchAll(pattern)].flatMap(([, , value = '']) => {
    const quoted = value.match(/(?<=(?:^|[[,\s(])["'`])[^"'`\n]+/g);
    return quoted ?? value.match(/[^\s,[\]]+/g) ?? [];
  });
}

/** The part of a file that configures the test runner. Bundlers, linters and coverage also have keys such as `exclude`. */
async function settingsOf(input: GuardInput, side: Side, change: FileChange): Promise<string> {
  const name = posix.basename(change.path);
  if (name === 'package.json') {
    const { scripts, ...runners } = await readManifest(input, side, change.path);
    return JSON.stringify(runners, null, 1);
  }
  const text = (await linesOf(input, side, change)).filter(isCode).join('\n');
  if (/\.(?:toml|ini|cfg)$/.test(name)) {
    // In these files `ignore:` starts a filter of warnings, which leaves no test out.
    const sections = text.replaceAll('ignore:', '').split(/^(?=\[)/m);
    return sections.filter((section) => /^\[+(?:.*pytest|lib\]|test\])|^autotests/m.test(section)).join('');
  }
  const own = name.startsWith('vite.') ? (/\btest: ?\{[^]*/.exec(text)?.[0] ?? '') : text;
  return own.replace(/\b(?:coverage|optimizeDeps|deps|typecheck): ?\{(?:[^{}]|\{[^{}]*\}){0,4000}\}/g, '');
}
