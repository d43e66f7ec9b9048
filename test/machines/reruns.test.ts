// Sequences of ordinary moves that must neither get round a gate nor end in a false success.
import { describe, expect, test } from '@jest/globals';
import { newPlan } from '../../machines/plan/context.js';
import { stateName } from '../../machines/states.js';
import { accepts } from '../../machines/step.js';
import { wasCutOff } from '../../machines/task/context.js';
import { pendingReviews } from '../../machines/task/rules/reviews.js';
import { carryOn, report, runPlan } from './events.js';
import * as make from './fixtures.js';

const { play, work, prepared, captured, preflighted } = make;
const limits = { attempts: 1, reworks: 0, retries: 9 };
const [slot, cancel] = [{ type: 'slot.granted' }, { type: 'cancel' }];
const [proceed, refuse] = ['proceed', 'halt'].map((decision) => ({ type: 'authorize', decision, jobId: 'again' }));

const v1 = make.version({ limits });
const edited = (digests: object, changes: object = {}) => ({
  ...v1,
  digests: { ...v1.digests, ...digests },
  ...changes,
});
const weakened = edited({ rules: 'weaker' }, { gates: { test: 'weaker' } });
const overMcp = (frozen: any, changes = {}) => ({ ...make.rerun('retry', frozen), by: 'orchestrator', ...changes });

const judged = (tree: string, gate: make.Severity = 'pass', changes = {}) => ({
  type: 'judged',
  judgement: make.judgement(tree, gate, changes),
});
const asIs = (gate: make.Severity = 'pass') => judged('tip', gate, { changed: false });
const start = (kept: unknown = null, green = false) => [slot, prepared(kept), preflighted(green)];
const attempt = (tree: string, gate?: make.Severity) => [make.coded(), captured(work(tree)), judged(tree, gate)];
const ran = (gate: make.Severity, frozen = v1) => play('task', make.aTask(frozen), ...start(), ...attempt('a', gate));
const rejudged = (gate?: make.Severity) => [prepared(work('a')), preflighted(false), judged('a', gate)];
const ending = ({ value, context }: any) => `${stateName(value)} ${context.run.halt?.reason ?? ''}`.trim();

test.each<[string, () => any]>([
  [
    'a fresh start and a cancel',
    () => play('task', ran('blocker'), overMcp(v1, { freshStart: true }), cancel, captured(work('a'))),
  ],
  ['a fresh start and a fault', () => play('task', ran('blocker'), overMcp(v1, { freshStart: true }), make.fault())],
  ["a person's halt of its warn", () => play('task', ran('warn'), refuse)],
  ['a red train', () => play('task', ran('pass'), { type: 'bounced', bounce: make.bounce('gate_failed') })],
  [
    'a rejected spec and a cancel',
    () => {
      const frozen = { ...v1, hasSpecValidators: true };
      const rejected = { type: 'spec.judged', results: [make.result('blocker')] };
      return play('task', make.aTask(frozen), ...start(), rejected, overMcp(frozen), cancel, captured(null));
    },
  ],
])('a gate that is weakened after %s escalates', (_, before) => {
  const again = play(
    'task',
    before(),
    overMcp(weakened, { freshStart: true }),
    { type: 'archived' },
    ...start(),
    ...attempt('b'),
  );
  expect(ending(again)).toBe('halted.escalate gate_changed');
  expect(ending(play('task', again, proceed, prepared(work('b'))))).toBe('delivering.onTrain');
});

test('a gate that has passed since it blocked may be changed', () => {
  const passed = play('task', ran('blocker'), overMcp(v1), ...rejudged(), {
    type: 'bounced',
    bounce: make.bounce('checkout_dirty'),
  });
  expect(ending(play('task', passed, overMcp(weakened), ...rejudged()))).toBe('delivering.onTrain');
});

test('a decision on another concern shows the changed gate too', () => {
  const again = play(
    'task',
    ran('blocker'),
    overMcp(weakened, { freshStart: true }),
    { type: 'archived' },
    ...start(),
    ...attempt('b', 'warn'),
  );
  expect(JSON.stringify(again.context.run.halt)).toContain('has since been changed');
});

test('work that a person refused comes back to a person, unless it has changed or they retry it themselves', () => {
  const refused = play('task', ran('warn'), refuse);
  const after = (retry: object, tree: string) =>
    ending(play('task', refused, retry, ...start(work('a')), ...attempt(tree)));
  expect(after(overMcp(v1), 'a')).toBe('halted.escalate refused_before');
  expect([after(overMcp(v1), 'b'), after(make.rerun('retry', v1), 'a')]).toEqual(Array(2).fill('delivering.onTrain'));
});

test('no cancel gets work past the pre-commit hook', () => {
  const coded = play('task', make.aTask(v1), ...start(), make.coded());
  const rejected = play('task', coded, { ...captured(work('a')), hookRejection: 'No.' });
  expect(play('task', rejected, cancel, captured(work('a'))).context.work.hookRejection).toBe('No.');
  const unseen = play('task', coded, cancel, captured(work('a')));
  expect(ending(play('task', unseen, overMcp(v1), ...start(work('a'))))).toBe('coding');
});

test('new instructions reach a coder, also when their first run stops before it', () => {
  const reworded = edited({ instructions: 'new', spec: 'new' });
  const stopped = play('task', ran('blocker'), overMcp(reworded), make.fault('environment_error'));
  expect(ending(play('task', stopped, overMcp(reworded), ...start(work('a'))))).toBe('coding');
});

test('criteria that were never red finish no task, and cost no work', () => {
  const easier = make.rerun('reopen', edited({ spec: 'easier' }));
  const kept = play('task', ran('blocker'), easier, prepared(work('a')), preflighted(true));
  expect([ending(kept), kept.context.work.saved]).toEqual(['judging', work('a')]);
  const neverCoded = play('task', make.aTask(v1), ...start(), cancel, captured(null));
  expect(ending(play('task', neverCoded, easier, ...start(null, true)))).toBe('coding');
  const done = play('task', ran('pass'), make.landed());
  expect(ending(play('task', done, easier, ...start(null, true), asIs()))).toBe('done.already_satisfied');
});

const withManual = { ...v1, criteria: [...v1.criteria, make.manual] };

test("a person's decisions finish a task that needs no change", () => {
  const unchanged = [...start(null, true), make.coded(), captured(null)];
  const again = (gate: make.Severity) => [proceed, prepared(), preflighted(true), asIs(gate)];
  const warned = play('task', make.aTask(withManual), ...unchanged, asIs('warn'));
  const unsigned = play('task', warned, ...again('warn'));
  expect(ending(unsigned)).toBe('halted.escalate manual_criteria');
  expect(ending(play('task', unsigned, ...again('warn')))).toBe('done.already_satisfied');
  expect(ending(play('task', unsigned, ...again('blocker'), slot))).toBe('coding');
});

test("unsigned work on a plan's branch still wants its signature when the task is reopened", () => {
  const side = { target: 'side', delivery: 'branch' as const };
  const delivered = play('task', ran('pass', { ...withManual, ...side }), make.landed(false));
  const reopened = play('task', delivered, make.rerun('reopen', edited({ spec: 'no manual' }, side)));
  for (const rest of [
    [cancel, captured(null)],
    [...start(null, true), asIs()],
    [...start(), ...attempt('b'), make.landed(false)],
  ]) {
    const ended = play('task', reopened, ...rest);
    expect(pendingReviews(ended.context)).toEqual(pendingReviews(delivered.context));
    expect(pendingReviews(play('task', ended, proceed).context)).toEqual([]);
  }
});

describe("a person's landing", () => {
  const own = { ...v1, delivery: 'branch' as const };
  const bounce = [prepared(work('a')), { type: 'bounced', bounce: make.bounce('checkout_dirty') }];
  const bounced = play('task', ran('pass', own), make.rerun('land', own), ...bounce);
  const retried = play('task', bounced, make.rerun('retry', own), ...bounce);
  const asked = play('task', ran('pass', own), { ...make.rerun('retry', own), delivery: 'merge' }, ...bounce);
  const after = (before: any, retry: object) => ending(play('task', before, retry, prepared(work('a'))));

  test.each(Object.entries({ bounced, retried, asked }))(
    "goes on in their own retry, and in no orchestrator's (%s)",
    (_, before) => {
      expect(after(before, make.rerun('retry', own))).toBe('delivering.onTrain');
      expect(after(before, overMcp(own))).toBe('done.kept');
      expect(after(before, overMcp(own, { delivery: 'merge' }))).toBe('done.kept');
      expect(after(before, { ...make.rerun('retry', own), delivery: 'branch' })).toBe('done.kept');
    },
  );

  test('is not for an orchestrator to ask', () => {
    expect(accepts('task', ran('pass', own), { ...overMcp(own), type: 'land', at: 0 })).toBe(false);
  });
});

const told = (said: object) => ({ type: 'task.reported', name: 'a', report: said });
const opened = { type: 'opened', update: null };
const editedRun = (reset = false) => ({
  ...runPlan('main', reset),
  outline: [{ name: 'a', digest: 'edited', needs: [], wave: null }],
});
const planWith = (said: object) =>
  play(
    'plan',
    newPlan('p'),
    runPlan('main'),
    opened,
    { ...told(report('in_progress')), type: 'task.started' },
    told(said),
  );

test('a task that was edited while it waited for a person runs as edited before its plan completes', () => {
  const waiting = play('plan', planWith({ ...report('blocked'), escalated: true }), editedRun(), opened);
  const carried = play('plan', waiting, told(report('in_progress')), carryOn('main'), told(report('completed', true)));
  expect([carried.value, carried.messages]).toEqual(['running', [{ type: 'start_tasks', plan: 'p', names: ['a'] }]]);
});

test('a reset remembers that a task was red, unless it was edited and never done', () => {
  const ending = (status: string) => (status === 'completed' ? [{ type: 'confirmed', removed: [], undone: [] }] : []);
  const after = (status: string, run: object) =>
    play('plan', planWith({ ...report(status, status === 'completed'), redUnder: ['i'] }), ...ending(status), run)
      .context.nodes[0].redUnder;
  expect([
    after('blocked', runPlan('main', true)),
    after('completed', editedRun(true)),
    after('blocked', editedRun(true)),
  ]).toEqual([['i'], ['i'], []]);
});

test("work that a person refused is not called cut off because an earlier attempt's coder crashed", () => {
  const crashed = { ...make.coded(), ending: { kind: 'unfinished', detail: 'It crashed.' } };
  const first = [crashed, captured(work('a'))];
  const two = make.aTask({ ...v1, limits: { ...limits, attempts: 2 } });
  const escalated = play('task', two, ...start(), ...first, slot, ...attempt('b', 'warn'));
  expect(escalated.context.attempt.earlier.wasCutOff).toBe(true);
  expect(wasCutOff(play('task', escalated, refuse).context)).toBe(false);
});
