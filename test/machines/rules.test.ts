import { expect, test } from '@jest/globals';
import { ranks, startable } from '../../machines/plan/schedule.js';
import { POLICIES } from '../../machines/schemas.js';
import { taskOutcome, taskReport } from '../../machines/task/outcome.js';
import { verdictOf } from '../../machines/verdict.js';
import { report } from './events.js';
import { aTask, dice, result, version } from './fixtures.js';

const votes = (passes: number, total: number) =>
  Array.from({ length: total }, (_, index) => result(index < passes ? 'pass' : 'warn'));

test.each([
  ['unanimous', [1, 2, 3, 4, 5, 6]],
  ['majority', [1, 2, 2, 3, 3, 4]],
  ['quorum', [1, 2, 2, 3, 4, 4]],
  ['any', [1, 1, 1, 1, 1, 1]],
] as const)('%s needs %j passes of one to six votes', (policy, needed) => {
  needed.forEach((least, index) => {
    for (let passes = 0; passes <= index + 1; passes++) {
      expect(verdictOf([], votes(passes, index + 1), policy)).toBe(passes >= least ? 'pass' : 'escalate');
    }
  });
});

test.each(POLICIES)('%s outvotes no gate, blocker or missing answer', (policy) => {
  const many = votes(9, 9);
  expect(verdictOf([], [], policy)).toBe('pass');
  expect(verdictOf([result('warn')], many, policy)).toBe('escalate');
  expect(verdictOf([result('blocker')], many, policy)).toBe('blocker');
  expect(verdictOf([result('error')], many, policy)).toBe('validator_error');
  expect(verdictOf([], [...many, result('blocker')], policy)).toBe('blocker');
  expect(verdictOf([], [...many, result('blocker'), result('error')], policy)).toBe('validator_error');
});

test.each([
  [
    'waiting preparing preflight judgingSpec awaitingSlot coding capturing judging diagnosing delivering.onTrain stopping',
    'in_progress',
    'running',
    null,
  ],
  ['done.merged done.already_satisfied', 'completed', 'completed', 0],
  ['done.kept done.pushed done.pull_request done.in_checkout', 'completed', 'unmerged', 2],
  ['done.no_changes', 'unmerged', 'unmerged', 2],
  [
    'unmerged.merge_conflict_escalated unmerged.gate_failed unmerged.checkout_dirty unmerged.delivery_failed',
    'unmerged',
    'unmerged',
    2,
  ],
  ['halted.blocker halted.escalate', 'blocked', 'failed', 1],
  ['halted.validator_error halted.environment_error halted.internal_error', 'errored', 'failed', 1],
  ['cancelled', 'pending', 'cancelled', 130],
])('%s: %s in a plan, %s as a job', (states, inPlan, status, exitCode) => {
  for (const state of states.split(' ')) {
    const task = { state, context: aTask() };
    expect(taskOutcome(task)).toMatchObject({ status, exitCode, delivery: { landed: exitCode === 0 } });
    expect(taskReport(task).status).toBe(inPlan);
    const nodes = [node('a', { due: false, task: taskReport(task) }), node('b', { needs: [0] })];
    expect(startable(nodes, 9).length).toBe(inPlan === 'completed' ? 1 : 0);
  }
});

test('a task that is already satisfied on an integration branch has not landed', () => {
  const outcome = taskOutcome({ state: 'done.already_satisfied', context: aTask(version({ target: 'side' })) });
  expect(outcome).toMatchObject({ exitCode: 2, delivery: { landed: false } });
});

function node(name: string, changes: object = {}): any {
  return {
    name,
    digest: '',
    needs: [],
    wave: null,
    rank: 1,
    ranAs: null,
    due: true,
    task: null,
    redUnder: [],
    ...changes,
  };
}

test('a rank is the longest chain that starts at a task, through dependencies and waves', () => {
  for (let seed = 0; seed < 200; seed++) {
    const roll = dice(seed);
    let wave = 0;
    const outline = Array.from({ length: 1 + roll.below(9) }, (_, index) => {
      wave += roll.pick([0, 0, 1, 3]);
      const needs = roll.chance(0.5) ? null : [...Array(index).keys()].filter(() => roll.chance(0.3));
      return node(`${index}`, { needs, wave: roll.chance(0.2) ? null : wave });
    });
    const waitsFor = (later: any, index: number) =>
      later.needs?.includes(index) ?? (later.wave !== null && (outline[index].wave ?? Infinity) < later.wave);
    const chain = (index: number): number =>
      1 + Math.max(0, ...outline.map((later, other) => (waitsFor(later, index) ? chain(other) : 0)));
    expect(ranks(outline)).toEqual(outline.map((_, index) => chain(index)));
  }
});

test('a chain of 5,000 tasks is ranked', () => {
  const outline = Array.from({ length: 5000 }, (_, wave) => node(`${wave}`, { needs: null, wave }));
  expect(ranks(outline)).toEqual(outline.map((_, index) => 5000 - index));
});

const names = (nodes: any[], concurrency: number) => startable(nodes, concurrency).map(({ name }) => name);

test('the longest chains start first, and only as many as there are slots wait in line', () => {
  const nodes = [node('short'), node('long', { rank: 3 }), node('middling', { rank: 2 })];
  expect(names(nodes, 2)).toEqual(['long', 'middling']);
  const inLine = node('queued', { rank: 2, due: false, task: { ...report('pending'), busy: true } });
  expect(names([...nodes, inLine], 2)).toEqual(['long']);
});

test('a wave waits for all earlier ones, unless a task names its own prerequisites', () => {
  const done = { due: false, task: report('completed') };
  const later = [node('next', { needs: null, wave: 5 }), node('own', { needs: [0], wave: 5 })];
  const first = node('a', { needs: null, wave: 1, ...done });
  expect(names([first, node('b', { needs: null, wave: 1 }), ...later], 9)).toEqual(['b', 'own']);
  expect(names([first, node('b', { needs: null, wave: 1, ...done }), ...later], 9)).toEqual(['next', 'own']);
});
