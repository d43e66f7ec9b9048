import { execFileSync, spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { DIFF_ARGUMENTS, parseDiff } from '../../src/checks/diff.js';
import { runGuards, type GuardInput } from '../../src/checks/guards/index.js';

type Files = Record<string, string | { link: string } | null>;

const cwd = mkdtempSync(join(tmpdir(), 'guards-'));
const env = { PATH: process.env.PATH };
const git = (args: string[], input?: string) => execFileSync('git', args, { cwd, env, input, encoding: 'utf8' });
git(['init', '-q', '-b', 'main']);
afterAll(() => rmSync(cwd, { recursive: true }));

function diff(before: Files, edits: Files) {
  const commit = (branch: string, files: Files) => [
    `reset refs/heads/${branch}\ncommit refs/heads/${branch}\ncommitter T <t@example.com> 0 +0000\ndata 0\n`,
    ...Object.entries(files).map(([path, file]) => {
      if (file === null) return '';
      const [mode, text] = typeof file === 'string' ? ['644', file] : ['120000', file.link];
      return `M ${mode} inline ${JSON.stringify(path)}\ndata ${Buffer.byteLength(text)}\n${text}\n`;
    }),
  ];
  const stream = [...commit('before', before), ...commit('after', { ...before, ...edits })].join('');
  git(['fast-import', '--quiet', '--force'], stream);
  return parseDiff(git([...DIFF_ARGUMENTS, 'before', 'after']));
}

async function objections(before: Files, edits: Files, options: Partial<GuardInput> = {}) {
  const results = await runGuards({
    changes: diff(before, edits),
    protocol: { protected: ['db/**'], allow_secrets: ['keys'], modules: { api: { paths: ['api/'], test: null } } },
    module: null,
    frozen: ['app/(shop)/**'],
    planFile: 'plan.md',
    testCommand: 'npm test',
    readFile: async (side, path) => {
      const read = spawnSync('git', ['cat-file', 'blob', `${side}:${path}`], { cwd, env, encoding: 'utf8' });
      return read.status === 0 ? read.stdout : null;
    },
    ...options,
  });
  expect(results.map((result) => result.validator_id)).toEqual(['scope', 'hygiene', 'test-integrity']);
  const objecting = results.filter(({ severity }) => severity !== 'pass');
  return objecting.map((result) => `${result.validator_id} ${result.severity}: ${result.justification}`).join('\n');
}

test('a diff keeps odd names and lines apart', () => {
  const text = (...units: string[]) => fc.string({ unit: fc.constantFrom(...units), minLength: 1, maxLength: 4 });
  const line = text('diff --git ', '@@', '++ ', '-', '\0', ':', 'é', '\\');
  const files = fc.dictionary(text('a', ' ', '"', '\n', '\t', 'é', ':', '\\'), fc.array(line, { maxLength: 3 }));
  const property = fc.property(files, (tree) => {
    const texts = Object.entries(tree).map(([path, lines]) => [path, lines.join('\n')]);
    const changes = diff({}, Object.fromEntries(texts));
    expect(Object.fromEntries(changes.map(({ path, added }) => [path, added]))).toEqual({ ...tree });
  });
  fc.assert(property, { seed: 1, numRuns: 25 });
});

test('a diff shows renames, deletions and a file that became a link', () => {
  expect(diff({ a: 'x\n', b: 'moved\n', d: 'gone\r\n' }, { a: { link: 'c' }, b: null, c: 'moved\n', d: null })).toEqual(
    [
      { path: 'a', oldPath: null, status: 'modified', mode: '120000', added: ['c'], removed: ['x'] },
      { path: 'c', oldPath: 'b', status: 'renamed', mode: '100644', added: [], removed: [] },
      { path: 'd', oldPath: null, status: 'deleted', mode: '000000', added: [], removed: ['gone'] },
    ],
  );
});

test.each(['db/.a\nb.sql', 'app/(shop)/page.js', 'plan.md', '.Signalbox/protocol.yml'])(
  'scope guards %j',
  async (path) => {
    expect(await objections({}, { [path]: 'x' })).toContain(`scope blocker: ${path}`);
    expect(await objections({ [path]: 'x' }, { [path]: null, free: 'x' })).toContain(`scope blocker: ${path}`);
  },
);

test('scope holds a task to its module', async () => {
  expect(await objections({}, { 'api/a/b': '1', 'api2/b': '2' }, { module: 'api' })).toBe(
    'scope blocker: api2/b is outside the module api',
  );
});

const TOKEN = `ghp_${'a1B2'.repeat(9)}`;
const key = (body: string) => `-----BEGIN PRIVATE KEY-----\n${body.repeat(16)}\n-----END PRIVATE KEY-----\n`;
const conflict = ['<', '=', '>'].map((sign) => `${sign.repeat(7)} side\r\n`).join('text\r\n');

test.each<[Files, Files, string]>([
  [{ a: '1\n' }, { '.gitattributes': '* binary', a: `1\n\0 ${TOKEN}\n` }, 'a:2 holds a secret (GitHub token)'],
  [{ 'keys/a': TOKEN }, { 'keys/a': null, a: TOKEN }, 'a:1 holds a secret (GitHub token)'],
  [{ a: key('Ab1+') }, { a: key('Cd2/') }, 'a:1 holds a secret (private key)'],
  [{}, { a: conflict }, 'a has conflict markers'],
  [{}, { a: { link: '/tmp' } }, 'a is a link that leaves the repository'],
  [{}, { 'd/up': { link: '..' }, a: { link: 'd/up/..' } }, 'a is a link that leaves the repository'],
  [{ 'd/a': { link: '../b' } }, { 'd/a': null, a: { link: '../b' } }, 'a is a link that leaves the repository'],
])('hygiene blocks case %#', async (before, edits, finding) => {
  expect(await objections(before, edits)).toBe(`hygiene blocker: ${finding}`);
});

test('hygiene lets old secrets, allowed ones, headings and inner links pass', async () => {
  const edits = { old: `  ${TOKEN}\n`, 'keys/a': key('Ab1+'), 'a.md': 'Heading\n=======\n', 'd/a': { link: '../old' } };
  expect(await objections({ old: `${TOKEN}\n` }, edits)).toBe('');
});

const ADDS = "test('adds', () => {\n  assert.equal(add(1, 2), 3);\n});\n";
const HALVES = "test('halves', () => {\n  assert.equal(half(4), 2);\n});\n";
const manifest = (scripts = {}, rest = {}) =>
  JSON.stringify({ scripts: { test: 'npm run unit', unit: 'node --test test/*.js', ...scripts }, ...rest });
const PROJECT = {
  'package.json': manifest(),
  'test/a.test.js': ADDS + HALVES,
  'test_a.py': 'def test_one():\n    assert one() == 1\n',
  'a_test.go': 'func TestOne(t *testing.T) {\n\tcheck(t)\n}\n',
  'src/lib.rs': 'fn one() {}\n#[test]\nfn works() {\n  assert!(one());\n}\n',
  'check.sh': 'node test.js\nnode app.js | grep hello\n',
  'app.js': 'greet();\n',
  'test.js': 'assert(one());\nassert(two());\n',
  Makefile: 'docs:\n\tmkdocs\ntest: unit\nunit:\n\tpytest\n',
  'pyproject.toml': '[tool.pytest.ini_options]\ntestpaths = ["a", "b"]\n',
};
const edit = (path: keyof typeof PROJECT, from: string, to: string) => ({ [path]: PROJECT[path].replace(from, to) });

test.each<[string, Files, string?]>([
  ['a deleted file', { 'test/a.test.js': null }],
  ['a deleted case', { 'test/a.test.js': ADDS }],
  ['a case swapped for an empty one', { 'test/a.test.js': `${ADDS}test('fine', () => {\n});\n` }],
  ['a case in a comment', { 'test/a.test.js': `${ADDS}/*\n${HALVES}*/\n` }],
  ['another extension', { 'test/a.test.js': null, 'test/a.test.js.bak': ADDS + HALVES }],
  ['a move out of the glob', { 'test/a.test.js': null, 'test/later/a.test.js': ADDS + HALVES }],
  ['only', edit('test/a.test.js', 'test(', 'test.only(')],
  ['a skip option', edit('test/a.test.js', "'adds',", "'adds', { skip: true },")],
  ['a Python skip', edit('test_a.py', 'def', '@pytest.mark.skip\ndef')],
  ['a condition on an old case', edit('test_a.py', 'def', '@pytest.mark.skipif(WIN)\ndef')],
  ['a Python case renamed away', edit('test_a.py', 'test_one', '_test_one')],
  ['a Go skip', edit('a_test.go', 'check', 't.Skip("later")\ncheck')],
  ['a Rust ignore', edit('src/lib.rs', '#[test]', '#[test]\n#[ignore]')],
  ['a lost Rust attribute', edit('src/lib.rs', '#[test]\n', '')],
  ['an emptied inner script', { 'package.json': manifest({ unit: 'true' }) }],
  ['a swallowed status', { 'package.json': manifest({ test: 'npm run unit && echo || true' }) }],
  ['a new pre-script', { 'package.json': manifest({ pretest: 'rm test/a.test.js' }) }],
  ['ignored paths', { 'package.json': manifest({}, { jest: { testPathIgnorePatterns: ['a.test'] } }) }],
  ['a new narrow config', { 'jest.config.js': "export default { testMatch: ['**/ok.test.js'] };" }],
  ['fewer test paths', edit('pyproject.toml', ', "b"', '')],
  ['a deselection', edit('pyproject.toml', 'testpaths', 'addopts = "-k fast"\ntestpaths')],
  ['an edited script', { 'check.sh': 'true\n' }, 'sh check.sh'],
  ['a lost assertion in a script', edit('test.js', 'assert(two());\n', ''), './check.sh'],
  ['an early exit', edit('test.js', 'assert', 'process.exit(0);\nassert'), 'node test.js'],
  ['an edited recipe', edit('Makefile', 'pytest', 'true'), 'make test'],
])('test-integrity warns of %s', async (_name, edits, testCommand = 'npm test') => {
  expect(await objections(PROJECT, edits, { testCommand })).toMatch(/^test-integrity warn: /);
});

test.each<[string, Files, string?]>([
  ['a new case', edit('test/a.test.js', ADDS, `${ADDS}it('new', () => parse('it.skip(x)'));\n`)],
  ['a condition on a new case', edit('test_a.py', 'def', '@pytest.mark.skipif(WIN)\ndef test_two(): two()\ndef')],
  ['a filter of warnings', edit('pyproject.toml', 'testpaths', 'filterwarnings = ["ignore::UserWarning"]\ntestpaths')],
  ['a new title', edit('test/a.test.js', "'adds'", "'sums two numbers'")],
  ['a moved case', { 'test/a.test.js': ADDS, 'test/b.test.js': HALVES }],
  ['a renamed file', { 'test/a.test.js': null, 'test/b.test.js': ADDS + HALVES }],
  ['other line ends', { 'test/a.test.js': `\ufeff${(ADDS + HALVES).replaceAll('\n', '\r\n')}` }],
  ['a dependency and another script', { 'package.json': manifest({ lint: 'eslint' }, { dependencies: { a: '1' } }) }],
  ['one more test file', { 'package.json': manifest({ unit: 'node --test test/*.js b.test.js' }) }],
  ['an added assertion', edit('test.js', 'assert', 'assert(three());\nassert'), 'node test.js'],
  ['a change to the program under test', { 'app.js': 'hello();\n' }, 'sh check.sh'],
  ['another recipe', edit('Makefile', 'mkdocs', 'sphinx'), 'make test'],
  ["a linter's exclusions", edit('pyproject.toml', '[tool', '[tool.ruff]\nexclude = ["a"]\n[tool')],
  ['coverage settings', { 'vitest.config.ts': "export default { test: { coverage: { exclude: ['a'] } } };" }],
  ['an iterator', edit('src/lib.rs', 'fn one() {}', 'fn one() { it.skip(1); }')],
])('test-integrity accepts %s', async (_name, edits, testCommand = 'npm test') => {
  expect(await objections(PROJECT, edits, { testCommand })).toBe('');
});
