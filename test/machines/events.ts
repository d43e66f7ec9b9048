import type { PlanContext } from '../../machines/plan/context.js';
import type { TaskContext } from '../../machines/task/context.js';
import type { TrainContext } from '../../machines/train/context.js';
import * as make from './fixtures.js';

const OUTCOMES = ['merge_conflict_escalated', 'gate_failed', 'checkout_dirty', 'delivery_failed'];
const plain = (...types: string[]) => types.map((type) => ({ type }));
const cutOff = { kind: 'unfinished', reason: 'agent_timeout', detail: '' };
const blocked = { blockers: [{ what: 'w', who_moves: 'owner', needed: 'n' }], failed_criteria: [] };
const spent = { type: 'spent', usage: { cost: null } };

/** Everything that a task might be sent, whether or not its state accepts it. `tree` names new work. */
export function taskEvents({ work: { saved: work }, version }: TaskContext, tree = 'a'): any[] {
  const judged = (gate: make.Severity, changes = {}) => ({
    type: 'judged',
    judgement: make.judgement(work?.tree ?? 'tip', gate, { changed: work !== null, ...changes }),
  });
  return [
    ...plain('archived', 'slot.granted', 'woke', 'withdrawn', 'integrated', 'cancel', 'abandon', 'revoke', 'learned'),
    { type: 'dropped' },
    { type: 'removed', branch: 'main', work },
    { type: 'offered', worktree: '/w' },
    { type: 'claim', key: 'k', worker: null, leaseMs: 1 },
    { type: 'hand_in', key: 'k', checkpoint: { blockers: [], failed_criteria: [] } },
    make.prepared(work),
    make.prepared(null),
    { ...make.prepared(make.work(tree)), source: 'fixed_by_hand' },
    make.preflighted(false),
    make.preflighted(true),
    ...(['pass', 'warn', 'blocker', 'error'] as const).flatMap((severity) => [
      { type: 'spec.judged', results: [make.result(severity, 'spec')] },
      judged(severity),
    ]),
    judged('pass', { checked: false }),
    judged('blocker', { base: 'fails_alike' }),
    judged('pass', { validators: [make.result('blocker', 'judge')], signature: tree }),
    make.coded(),
    ...[undefined, cutOff].map((ending) => ({ ...make.coded(ending), checkpoint: blocked })),
    make.coded(cutOff),
    make.coded({ kind: 'usage_limit', until: 1 }),
    make.captured(make.work(tree)),
    make.captured(work),
    ...['code', 'spec'].map((cause) => ({ type: 'diagnosed', diagnosis: { cause, explanation: '', guidance: '' } })),
    { type: 'limited', until: 1 },
    { type: 'published', url: null },
    make.landed(version.target === version.base),
    make.landed(version.target === version.base, true),
    ...OUTCOMES.map((outcome) => ({ type: 'bounced', bounce: make.bounce(outcome) })),
    { type: 'worktree.kept', path: '/w', work },
    make.fault(),
    make.fault('environment_error'),
    spent,
    { type: 'noted', note: 'n' },
    make.rerun('retry', version),
    { ...make.rerun('retry', version), freshStart: true },
    make.rerun('reopen', version),
    make.rerun('land', version),
    { type: 'propose', proposal: { validator_id: 'test', decision: 'proceed', justification: '' } },
    ...['proceed', 'halt'].map((decision) => ({ type: 'authorize', decision, jobId: 'again' })),
  ];
}

export function jobEvents(): any[] {
  const statuses = ['completed', 'failed', 'unmerged', 'cancelled'];
  const endings = statuses.map((status) => ({ type: 'ended', outcome: { status } }));
  return [...plain('started', 'cancel'), ...endings, spent, { type: 'resumed', by: 'next' }];
}

export function trainEvents({ waiting, suspects, batch }: TrainContext): any[] {
  const aboard = [...waiting, ...suspects.flat(), ...batch].map(({ id }) => id);
  const assembled = (as: string) => ({
    type: 'assembled',
    candidate: {
      tip: 'tip',
      commit: 'c',
      tree: 'c',
      placements: batch.map(({ id }) => ({ id, as, commit: 'c', files: [] })),
    },
  });
  return [
    ...['a', 'b'].filter((id) => !aboard.includes(id)).map((id) => ({ type: 'board', member: make.member(id) })),
    { type: 'withdraw', id: 'a' },
    ...['stacked', 'conflict', 'already_merged'].map(assembled),
    ...plain('passed', 'moved', 'landed'),
    { type: 'refused', bounce: make.bounce('gate_failed') },
    make.fault(),
  ];
}

export const report = (status: string, landed = false) => ({
  taskId: 't',
  jobId: 'j',
  status,
  busy: status === 'in_progress',
  escalated: false,
  landed,
  pendingReview: [],
  redUnder: [],
});

export const runPlan = (target: string, reset = false) => ({
  type: 'run',
  jobId: 'j',
  version: make.planVersion(target),
  outline: [{ name: 'a', digest: 'd', needs: [], wave: null }],
  reset,
});

export const landPlan = {
  type: 'land',
  jobId: 'j',
  member: make.member('p', { kind: 'plan' }),
  tasks: [],
  unsigned: [],
};

export const carryOn = (target: string, taskId = 't') => ({
  type: 'carry_on',
  jobId: 'j',
  taskId,
  destination: make.planVersion(target),
});

export function planEvents({ nodes }: PlanContext): any[] {
  const reports = [report('completed', true), ...['completed', 'blocked', 'unmerged'].map((status) => report(status))];
  return [
    runPlan('side'),
    runPlan('side', true),
    carryOn('side'),
    carryOn('side', 'removed'),
    landPlan,
    { type: 'opened', update: null },
    { type: 'opened', update: landPlan.member },
    { type: 'task.started', name: 'a', report: report('in_progress') },
    ...(nodes[0]?.task?.busy ? reports.map((said) => ({ type: 'task.reported', name: 'a', report: said })) : []),
    ...['kept', 'merged'].map((outcome) => ({ type: 'published', delivery: { outcome, commit: 'c', url: null } })),
    ...[[], [{ name: 'a', branch: 'main', work: null }]].map((removed) => ({ type: 'confirmed', removed, undone: [] })),
    { type: 'account', account: { task: 'a', status: 'done', who: 'operator', notes: null } },
    ...plain('cancel', 'withdrawn'),
    make.landed(),
    { type: 'bounced', bounce: make.bounce('gate_failed') },
    make.fault(),
  ];
}

export function queueEvents(): any[] {
  const run = { setup: 's', base: 'main', target: 'main', nonBlocking: false };
  return [
    ...[1, 2].map((parallel) => ({ type: 'run', jobId: 'j', run: { ...run, parallel } })),
    ...['a', 'b'].flatMap((plan) => [
      { type: 'add', plan, path: plan, place: { at: 'back' } },
      { type: 'move', plan, place: { at: 'front' } },
      { type: 'remove', plan },
      { type: 'plan.started', plan, jobId: plan },
      { type: 'plan.ended', jobId: plan, status: 'completed', complete: true, delivery: null },
      { type: 'plan.ended', jobId: plan, status: 'failed', complete: false, delivery: null },
    ]),
    ...plain('cancel'),
    make.fault(),
  ];
}
