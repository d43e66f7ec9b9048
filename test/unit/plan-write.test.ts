import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { parsePlan } from '../../src/plans/parse.js';
import { replaceHint } from '../../src/plans/replace-hint.js';
import { newPlanSource, upsertTask } from '../../src/plans/write.js';

const piece = fc.oneof(
  fc.string({ unit: 'binary', maxLength: 3 }),
  fc.constantFrom(
    ...'[]"\'`\\ \t\n\n\n\r\uD800\uFEFF\u2028#',
    '```',
    '~~~',
    '```verbatim',
    '<!--',
    '-->',
    '<pre>',
    '    ',
  ),
  fc.constantFrom('## Task: x — y', '### Acceptance Criteria', '### Requirements', '**Wave**: 1', '- [x] ', '[manual]'),
);
const text = fc.array(piece, { maxLength: 12 }).map((pieces) => pieces.join(''));
const spec = fc
  .oneof(
    text,
    text.map((value) => `${value}\0`),
  )
  .filter((value) => value.trim() !== '');
const check = fc
  .tuple(fc.constantFrom('shell: x', '\n Shell\t:x', 'file-exists: x', 'manual: '), text)
  .map((parts) => parts.join('').replaceAll('\0', ''));
const task = (task_id: string) =>
  fc.record({ task_id: fc.constant(task_id), spec, checks: fc.array(check, { maxLength: 2 }) });
const onDisk = (source: string) => Buffer.from(source).toString();

test('any intent, spec and check survives being written, rewritten and added', () => {
  fc.assert(
    fc.property(text, task('a'), task('b'), task('a'), task('c'), (intent, a, b, newA, c) => {
      const source = [newA, c].reduce(upsertTask, newPlanSource({ name: 'p', intent, tasks: [a, b] }));
      const { plan, problems } = parsePlan(onDisk(source));
      expect(problems.filter(({ severity }) => severity === 'error')).toEqual([]);
      expect(plan.intro).toBe(intent);
      const read = plan.tasks.map(({ name, description, criteria }) => ({
        task_id: name,
        spec: description,
        checks: criteria.flatMap(({ hints }) => hints.map((hint) => hint.source)),
      }));
      expect(read).toEqual([newA, b, c]);
    }),
    { seed: 1, numRuns: 1000 },
  );
});

test('ordinary text is written as ordinary Markdown', () => {
  const tasks = [{ task_id: 'a', spec: 'Greet.', checks: ['shell: [ -f a ]'], wave: 1, depends_on: [], module: 'api' }];
  expect(newPlanSource({ name: 'p', intent: 'Be kind.', tasks })).toBe(`# PRD: p

Be kind.

## Task: a — Greet.
**Depends-on**: []
**Wave**: 1
**Module**: api

### Description

Greet.

### Acceptance Criteria

- [ ] [shell: [ -f a ]]
`);
});

const TYPED = [
  '\uFEFF## Task: a — Mine',
  '**Frozen:** x',
  '**Wave**: 1',
  'Mentions [grep: é in old].',
  '### Acceptance Criteria',
  '* [x] one [grep: é in old]',
  '* [x] two  [manual] [grep: é in old] ',
  '## Later',
  '## Task: b — B',
].join('\r\n');

test('a new spec keeps what it does not mention', () => {
  const [a, b] = parsePlan(TYPED).plan.tasks;
  const source = upsertTask(TYPED, { task_id: 'a', spec: 'New.', wave: 2 });
  expect(parsePlan(source).plan.tasks).toEqual([
    { ...a, description: 'New.', wave: 2 },
    { ...b, line: expect.any(Number) },
  ]);
  expect(source).toContain('\r\n## Later\r\n');
});

test.each([
  { task_id: '../a' },
  { spec: ' ' },
  { checks: ['nope'] },
  { wave: 1.5 },
  { module: 'a\nb' },
  { depends_on: ['a]'] },
])('%j is not written', (flaw) => {
  expect(() => upsertTask(TYPED, { task_id: 'c', spec: 'x', ...flaw })).toThrow(
    expect.objectContaining({ code: expect.stringMatching(/^bad_/) }),
  );
});

test('a task is not added where an open fence would hide it', () => {
  expect(() => upsertTask(`${TYPED}\n\`\`\``, { task_id: 'c', spec: 'x' })).toThrow('cannot be written');
});

test('replacing a hint changes its bytes alone', () => {
  expect(replaceHint(TYPED, 'a', 'c2', 'grep: é in old', 'grep: $& in new')).toBe(
    TYPED.replace('[manual] [grep: é in old]', () => '[manual] [grep: $& in new]'),
  );
  expect(() => replaceHint(TYPED, 'b', 'c2', 'grep: é in old', 'manual')).toThrow('has no hint');
  fc.assert(
    fc.property(check, (hint) => {
      const { plan } = parsePlan(onDisk(replaceHint(TYPED, 'a', 'c2', 'manual', hint)));
      expect(plan.tasks[0]!.criteria[1]!.hints.map(({ source }) => source)).toEqual([hint, 'grep: é in old']);
    }),
    { seed: 1, numRuns: 1000 },
  );
});
