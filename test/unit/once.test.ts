import { expect, test } from '@jest/globals';
import { withoutRepeats } from '../../src/effects/train/repeats.js';
import { parseHint } from '../../src/plans/hints.js';
import { parsePlan } from '../../src/plans/parse.js';
import { newPlanSource } from '../../src/plans/write.js';
import { planTaskFingerprint } from '../../src/submission/fingerprints.js';

function parsed(line: string) {
  const { plan, problems } = parsePlan(`# P\n\n## Task: a — A\n### Acceptance Criteria\n- [ ] ${line}\n`);
  return { task: plan.tasks[0]!, said: problems.map(({ severity, message }) => `${severity}: ${message}`) };
}

test.each(['it is [grep: a in b] [once]', 'it is [once] [grep: a in b]', 'it is [grep: a in b] [ONCE].'])(
  '%s is marked, and is no edit',
  (line) => {
    const [{ task, said }, plain] = [parsed(line), parsed('it is [grep: a in b]').task];
    expect([task.criteria, said]).toEqual([[{ ...plain.criteria[0], once: true }], []]);
    expect(planTaskFingerprint(task)).toBe(planTaskFingerprint(plain));
  },
);

test.each([
  ['[once] it is [grep: a in b]', 'warning: This [once] is read as text.'],
  ['it is [manual] [once]', 'warning: [once] changes nothing here'],
  ['it is [grep: a in b] [once: no]', 'error: [once] takes no value.'],
])('%s is reported', (line, message) => expect(parsed(line).said).toEqual([expect.stringContaining(message)]));

test('the writer marks the checks that it is told to', () => {
  const write = (once: string[]) =>
    newPlanSource({
      name: 'p',
      intent: 'I',
      tasks: [{ task_id: 'a', spec: 'S', checks: ['shell: a [once]', 'shell: b'], once }],
    });
  const { criteria } = parsePlan(write(['shell: b'])).plan.tasks[0]!;
  expect(criteria.map(({ text, once }) => [text, once])).toEqual([
    ['shell: a [once]', undefined],
    ['shell: b', true],
  ]);
  expect(() => write(['shell: c'])).toThrow('not in checks');
});

test('a hint is a repeat only after the same commands', () => {
  const list = (...hints: string[]) => hints.map((text) => ({ id: text, text, hints: [parseHint(text)] }));
  const [a, b, suite] = ['file-exists: a', 'file-exists: b', 'shell: suite'];
  expect(withoutRepeats([list(a, suite), list(b, suite), list(suite), list(suite, a)])).toEqual([
    list(a, suite),
    list(b),
    list(suite, a),
  ]);
});
