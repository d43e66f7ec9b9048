import { mkdirSync, mkdtempSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { parseProtocol } from '../../src/config/load.js';
import { listPlanFiles } from '../../src/plans/folder.js';
import { assertName, locatePlan, readPlan } from '../../src/plans/locate.js';
import { parsePlan } from '../../src/plans/parse.js';

const PLAN = `# PRD: Greeter

For every coder.

## Task: task-greet — Add the greeting
**Effort**: low
**Depends-on**: []
**Max-Attempts**: 5   # optional
**Agent-timeout**: 1h
**Frozen**: docs/*.{md,txt}, LICENSE
**Skills**: sh, prose
**Category**: Back end

### Requirements
- req-hi: It greets.

### Description
Create \`greet.sh\`.

- [ ] first this
- \`\`\`md
  ## Task: fenced — Not a task
  \`\`\`

### Acceptance Criteria
- [ ] it greets [shell: sh greet.sh | grep -q Hello] [proves: req-hi]
- [ ] the README
  says so [grep: ^## Greeting in README.md] [no-grep: TODO in README.md]
<!-- - [ ] off [shell: false] -->

## Task: task-ship — Ship it
**Depends-on**: [task-greet]
**Wave**: 2
**Module**: api

### Acceptance Criteria
- [ ] it reads well
`;

const task = (name: string, ...lines: string[]) => [`## Task: ${name} — T`, ...lines, ''].join('\n');
const withCriterion = (line: string) => task('a', '### Acceptance Criteria', `- [ ] ${line}`);
const messages = (source: string) => parsePlan(source).problems.map((p) => `${p.line} ${p.severity}: ${p.message}`);

test('reads every part of a plan', () => {
  const { plan, problems } = parsePlan(PLAN);
  expect(problems).toEqual([]);
  expect(plan).toMatchObject({
    title: 'Greeter',
    intro: 'For every coder.',
    tasks: [
      {
        name: 'task-greet',
        title: 'Add the greeting',
        line: 5,
        description: expect.stringMatching(/^Create .*Not a task.*\n\n### Requirements\n- req-hi: It greets\.$/s),
        effort: 'low',
        dependsOn: [],
        maxAttempts: 5,
        agentTimeoutMs: 3_600_000,
        frozen: ['docs/*.{md,txt}', 'LICENSE'],
        skills: ['sh', 'prose'],
        category: 'Back end',
        criteria: [
          { id: 'c1', text: 'it greets', hints: [{ command: 'sh greet.sh | grep -q Hello' }] },
          { id: 'c2', text: 'the README\nsays so', hints: [{ kind: 'grep' }, { kind: 'no-grep' }] },
        ],
      },
      { name: 'task-ship', dependsOn: ['task-greet'], wave: 2, module: 'api', criteria: [{ hints: [] }] },
    ],
  });
});

test.each<[string, (text: string) => string]>([
  ['CRLF and a byte-order mark', (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`],
  ['CR', (text) => text.replaceAll('\n', '\r')],
  ['trailing spaces outside fences', (text) => text.replaceAll(/^(?!.*```)\S.*/gm, '$& ')],
  ['ticked boxes', (text) => text.replaceAll('[ ]', '[X]')],
  ['star bullets', (text) => text.replaceAll('- [ ] it', '* it')],
  ['hyphens', (text) => text.replace(' — Add', ' - Add').replace(' — Ship', '–Ship')],
  ['a colon', (text) => text.replace(' — Add', ': Add')],
  ['colons inside the stars', (text) => text.replaceAll('**:', ':**')],
  ['other cases', (text) => text.replaceAll(/^(?:## Task|### .*|\*\*[\w-]+)/gm, (word) => word.toUpperCase())],
  ['bare dependencies', (text) => text.replace('[task-greet]', '`task-greet`').replace('[]', 'none')],
])('%s change nothing', (_, retype) => {
  expect(parsePlan(retype(PLAN))).toEqual(parsePlan(PLAN));
});

test.each([
  ['shell: [ -f a ] && echo *_x_* \\n'],
  ["shell: grep '[' a", "shell: grep ']' b"],
  ['shell: grep -F "a] [manual]" f'],
  ['grep: ^\\[x[^]]+ in f', 'manual'],
  ['grep: a] in f', 'grep: `b` in app/[id]/page.tsx'],
])('the hints %j survive as typed', (...sources) => {
  const text = 'a[0], [note: x] and `[shell: no]` in [the manual](url)';
  const { plan, problems } = parsePlan(withCriterion(`${text} ${sources.map((source) => `[${source}]`).join(' ')}`));
  expect(problems).toEqual([]);
  expect(plan.tasks[0]!.criteria).toMatchObject([{ text, hints: sources.map((source) => ({ source })) }]);
});

test.each([
  ['', '1 error: The plan has no tasks.'],
  [withCriterion('x [shel: y]'), '3 error: The hint [shel: y] is of an unknown kind.'],
  [withCriterion('x [shell make]'), 'unknown kind'],
  [withCriterion('x [callers: f in a]'), 'not supported'],
  [withCriterion('x [shell: make] or so'), 'Text follows a hint'],
  [withCriterion('x [shell: make'), 'no closing bracket'],
  [withCriterion('x `[shell: make]`'), 'inside backticks'],
  [withCriterion('x [manual] [proves: r]'), 'unknown requirement'],
  [withCriterion('x [shell: true]'), '3 warning: [shell: true] proves nothing.'],
  [withCriterion('x [shell: make || true]'), 'proves nothing'],
  [withCriterion('x [grep: .* in a]'), 'proves nothing'],
  [withCriterion('x [file-exists: ./d/a]').replace('\n', '\n**Frozen**: d/**\n'), 'frozen path'],
  [task('a', '### Requirements', '- r: x'), '3 warning: Nothing proves "r".'],
  [task('a', '### Acceptence Criteria', '- [ ] x [shell: make]'), '3 error: This criterion would never be checked.'],
  [task('a', '### Acceptance Criteria', 'x [shell: make]'), 'belongs to no criterion'],
  [task('a', '## Task b — T'), 'does not start a task'],
  [task('a', '```') + task('b'), '2 error: A code fence or comment is never closed'],
  [task('a', '**Efort**: low'), 'unknown metadata key'],
  [task('a', '**Wave**: soon'), 'Wave has a bad value'],
  [task('a', '**Depends-on**:', '- b'), 'has no value'],
  [task('a', '**Frozen**: ../x'), 'Frozen has a bad value'],
  [task('../a'), "cannot be a task's id"],
  [task('__proto__'), "cannot be a task's id"],
  [task('a') + task('a'), 'already used on line 1'],
  [task('a', '**Depends-on**: constructor'), '2 error: Depends-on names the unknown task "constructor".'],
  [task('a', '**Wave**: 1', '**Depends-on**: b') + task('b', '**Wave**: 3'), 'cycle: a -> b -> a'],
])('%j has one problem', (source, message) => {
  expect(messages(source)).toEqual([expect.stringContaining(message)]);
});

test('separate cycles are all shown', () => {
  const source = task('a', '**Depends-on**: b') + task('b', '**Depends-on**: a') + task('c', '**Depends-on**: c');
  expect(messages(source)).toEqual(['2 error: Dependency cycle: a -> b -> a.', '6 error: Dependency cycle: c -> c.']);
});

test('a protocol must provide the module, the judge and the app', () => {
  const source = `${PLAN}- [ ] up [http: GET http://localhost:$SIGNALBOX_PORT/ -> 200]`;
  const bare = parsePlan(source, parseProtocol('coder: {agent: external}'));
  expect(bare.problems.map(({ message }) => /module|judge|app/.exec(message)?.[0])).toEqual(['module', 'judge', 'app']);
  const full = parseProtocol('coder: {agent: claude}\napp: x\nmodules: {api: {paths: [a]}}');
  expect(parsePlan(source, full).problems).toEqual([]);
});

test('5,000 tasks in a chain of waves are read, and one more is refused', () => {
  const source = Array.from({ length: 5000 }, (_, index) => task(`t${index}`, `**Wave**: ${5000 - index}`)).join('');
  expect(parsePlan(source).plan.tasks).toHaveLength(5000);
  expect(messages(source)).toEqual([]);
  expect(messages(source + task('more'))).toEqual([expect.stringContaining('5,000 tasks')]);
});

test('any shuffle of lines and marks parses, the same with CRLF, and problems point into the file', () => {
  const line = fc.oneof(
    fc.constantFrom(...PLAN.split('\n')),
    fc.string({
      unit: fc.constantFrom(...'[]`"\'\\ #-*>:{(!', '[shell: ', '[grep: ', ' in ', '- [ ] ', '**Frozen**: ', '<!--'),
    }),
  );
  fc.assert(
    fc.property(fc.array(line, { maxLength: 40, size: 'max' }), (lines) => {
      const all = ['## Task: a — A', ...lines];
      const parsed = parsePlan(all.join('\n'));
      expect(parsePlan(all.join('\r\n'))).toEqual(parsed);
      expect(parsed.problems.filter((problem) => problem.line < 1 || problem.line > all.length)).toEqual([]);
    }),
    { seed: 1, numRuns: 500 },
  );
});

const root = mkdtempSync(join(tmpdir(), 'plans-'));
afterAll(() => rmSync(root, { recursive: true }));

test('plans are found by name or by path', () => {
  expect(listPlanFiles(root)).toEqual([]);
  const folder = join(root, '.signalbox/plans');
  mkdirSync(folder, { recursive: true });
  const stored = { name: 'greet', path: join(folder, 'greet.md') };
  const loose = { name: 'My-plan', path: join(root, 'My plan.md') };
  for (const path of [stored.path, loose.path, join(folder, 'greet.proposed.md')]) writeFileSync(path, PLAN);

  expect(listPlanFiles(root)).toEqual([stored]);
  expect(locatePlan(root, root, 'greet')).toEqual(stored);
  expect(locatePlan(root, folder, '../../My plan.md')).toEqual(loose);
  expect(() => locatePlan(root, root, '.signalbox')).toThrow(expect.objectContaining({ code: 'plan_not_found' }));
  expect(readPlan(stored.path)).toEqual(parsePlan(PLAN));
  truncateSync(loose.path, 11 * 2 ** 20);
  expect(readPlan(loose.path).problems).toMatchObject([{ message: expect.stringContaining('10 MB') }]);
});

test.each(['', '..', 'a/b', '-f', '__proto__', 'a b', 'a..b', 'a.lock', 'a\n', 'a'.repeat(101)])(
  '%j is no name',
  (name) => {
    expect(() => assertName('queue', name)).toThrow(expect.objectContaining({ code: 'bad_name' }));
  },
);
