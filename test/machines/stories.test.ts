import { expect, test } from '@jest/globals';
import { newPlan } from '../../machines/plan/context.js';
import { planOutcome } from '../../machines/plan/outcome.js';
import { stateName } from '../../machines/states.js';
import { accepts, standing } from '../../machines/step.js';
import { landPlan, report, runPlan } from './events.js';
import * as make from './fixtures.js';

const { play, work } = make;
const limits = { attempts: 1, reworks: 1, retries: 2 };
const proceed = { type: 'authorize', decision: 'proceed', jobId: 'again' };
const judged = (tree: string, gate: make.Severity) => ({ type: 'judged', judgement: make.judgement(tree, gate) });
const judgedOnce = (frozen: any, gate: make.Severity) =>
  play(
    'task',
    make.aTask(frozen),
    { type: 'slot.granted' },
    make.prepared(),
    make.coded(),
    make.captured(work('a')),
    judged('a', gate),
  );

test('accepting a warn does not sign a manual criterion that was not shown', () => {
  const warned = judgedOnce(make.version({ limits, criteria: [make.manual] }), 'warn');
  const asked = play('task', warned, proceed, make.prepared(work('a')));
  expect(asked.context.run.halt).toMatchObject({ halt_type: 'escalate', reason: 'manual_criteria' });
  expect(stateName(play('task', asked, proceed, make.prepared(work('a'))).value)).toBe('delivering.onTrain');
});

test('a decision does not cover work that changed after it was judged', () => {
  const warned = judgedOnce(make.version({ limits, criteria: [] }), 'warn');
  const changed = { type: 'worktree.kept', path: '/w', work: work('b') };
  expect(play('task', warned, changed, proceed, make.prepared(work('b'))).value).toBe('judging');
});

test('a pass from before a blocker does not carry a retry past judgement', () => {
  const frozen = make.version({ limits, criteria: [], delivery: 'push' });
  const stricter = { ...frozen, digests: { ...frozen.digests, rules: 'stricter' } };
  const pushed = play('task', judgedOnce(frozen, 'pass'), { type: 'published', url: null });
  const blocked = play('task', pushed, make.rerun('land', stricter), make.prepared(work('a')), judged('a', 'blocker'));
  expect(stateName(blocked.value)).toBe('halted.blocker');
  expect(play('task', blocked, make.rerun('retry', frozen), make.prepared(work('a'))).value).toBe('judging');
});

const planAfter = (said: object) =>
  play(
    'plan',
    newPlan('p'),
    runPlan('side'),
    { type: 'opened', update: null },
    { type: 'task.started', name: 'a', report: report('in_progress') },
    { type: 'task.reported', name: 'a', report: said },
  );

test('a plan stays cancelled when its update lands all the same', () => {
  const updating = play('plan', newPlan('p'), runPlan('side'), { type: 'opened', update: landPlan.member });
  expect(play('plan', updating, { type: 'cancel' }, make.landed(false)).value).toBe('cancelled');
});

test('a task that finishes while its plan is landing is not reported as on the base', () => {
  const finished = { type: 'task.reported', name: 'a', report: report('completed') };
  const plan = play('plan', planAfter(report('blocked')), landPlan, finished, make.landed());
  expect(plan.value).toBe('unmerged');
  expect(plan.messages.filter(({ to }: any) => to === 'task')).toEqual([]);
});

test('a plan does not land work that awaits review', () => {
  const unsigned = planAfter({ ...report('completed'), pendingReview: ['Look at it'] });
  const kept = play(
    'plan',
    unsigned,
    { type: 'confirmed', removed: [], undone: [] },
    { type: 'published', delivery: { outcome: 'kept', commit: 'c', url: null } },
  );
  expect(planOutcome(standing<'plan'>(kept)).delivery.pending_review).toEqual(['a: Look at it']);
  expect(accepts('plan', kept, landPlan as any)).toBe(false);
  const signed = { type: 'task.reported', name: 'a', report: report('completed') };
  expect(play('plan', kept, signed, landPlan, make.landed()).value).toBe('completed');
});

test('a receipt counts only under the live key and within the lease, even before the timer fires', () => {
  const frozen = make.version({ external: true, criteria: [] });
  const claim = { type: 'claim', key: 'k', worker: null, leaseMs: 10 };
  const claimed = play(
    'task',
    make.aTask(frozen),
    { type: 'slot.granted' },
    make.prepared(),
    { type: 'offered', worktree: '/w' },
    claim,
  );
  const { expiresAt } = claimed.context.ledger.executions[0];
  const takes = (key: string, at: number) => accepts('task', claimed, { type: 'hand_in', key, at } as any);
  expect([takes('k', expiresAt - 1), takes('k', expiresAt), takes('other', 0)]).toEqual([true, false, false]);
});
