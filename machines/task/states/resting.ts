// How a run ends, and what can start the next.
import { interruptions, named, taskSetup } from '../setup.js';

const retry = { guard: 'notBlind', target: '#task.restarting' } as const;
const reopen = '#task.restarting';
const land = { guard: 'mayLand', target: '#task.pending', actions: named('beginRun', 'land') } as const;
const abandon = '#task.abandoned';
const removed = { target: '#task.halting', actions: 'takeRemoval' } as const;
const signReview = { guard: 'signsReview', actions: 'signReviews' } as const;
const takeWorktree = { actions: 'takeWorktree' } as const;

export const stopping = taskSetup.createStateConfig({
  description: 'Ends what runs for the task and captures its partial work.',
  meta: { effect: 'stop' },
  on: { captured: { target: 'cancelled', actions: ['takePartialWork', 'endWait'] }, fault: interruptions.fault },
});

export const halting = taskSetup.createStateConfig({
  description: 'Names the halt.',
  entry: 'countHalt',
  always: [
    // If an earlier pass outlived a blocker, a retry could deliver without new judgement.
    { guard: named('haltIs', 'blocker'), target: 'halted.blocker', actions: 'forgetPass' },
    { guard: named('haltIs', 'escalate'), target: 'halted.escalate' },
    { guard: named('haltIs', 'validator_error'), target: 'halted.validator_error' },
    { guard: named('haltIs', 'environment_error'), target: 'halted.environment_error' },
    { target: 'halted.internal_error' },
  ],
});

export const halted = taskSetup.createStateConfig({
  description: 'Stopped with its work kept. The halt says who moves next.',
  tags: ['resting', 'stopped'],
  meta: { effect: 'keepWorktree' },
  initial: 'internal_error',
  on: { 'worktree.kept': takeWorktree, abandon },
  states: {
    blocker: {
      description: 'Judged and rejected. Only new judgement leads on.',
      tags: 'blocked',
      on: { retry, reopen },
    },
    escalate: {
      description: 'A person must decide.',
      tags: ['blocked', 'escalated'],
      on: {
        propose: { actions: 'keepProposal' },
        authorize: [
          { guard: 'proceeds', target: '#task.authorized' },
          { target: '#task.halting', actions: 'refuse' },
        ],
      },
    },
    validator_error: { description: 'A check gave no verdict.', tags: 'errored', on: { retry, reopen } },
    environment_error: {
      description: 'No coder, login, disk or budget, or prepare failed.',
      tags: 'errored',
      on: { retry, reopen },
    },
    internal_error: { description: 'A bug in Signalbox. The stack is kept.', tags: 'errored', on: { retry, reopen } },
  },
});

export const unmerged = taskSetup.createStateConfig({
  description: 'The work passed but could not be delivered. Its branch and worktree are kept.',
  tags: ['resting', 'stopped', 'unmerged', 'bounced'],
  meta: { effect: 'keepWorktree' },
  entry: 'auditUnmerged',
  initial: 'naming',
  on: { 'worktree.kept': takeWorktree, retry, reopen, land, abandon },
  states: {
    naming: {
      description: 'Names the outcome.',
      always: [
        { guard: named('bounceIs', 'merge_conflict_escalated'), target: 'merge_conflict_escalated' },
        { guard: named('bounceIs', 'gate_failed'), target: 'gate_failed' },
        { guard: named('bounceIs', 'checkout_dirty'), target: 'checkout_dirty' },
        { target: 'delivery_failed' },
      ],
    },
    merge_conflict_escalated: { description: 'It conflicts with the target, and no rework is left.' },
    gate_failed: { description: 'Green alone, but red when combined with the target.' },
    checkout_dirty: { description: "Local changes in the target's checkout are in the way." },
    delivery_failed: { description: 'The push or pull request failed, or the target kept moving.' },
  },
});

export const done = taskSetup.createStateConfig({
  description: 'The task has gone as far as its delivery asks.',
  tags: 'resting',
  initial: 'kept',
  on: { reopen },
  states: {
    merged: { description: 'On the base branch.', tags: 'completed', on: { removed } },
    already_satisfied: {
      description: 'Its criteria hold on the target with no change.',
      tags: ['completed', 'reviewable'],
      on: { integrated: { actions: 'reachBase' }, dropped: abandon, authorize: signReview },
    },
    no_changes: {
      description: 'The coder changed nothing, and no criterion shows the task done.',
      tags: ['unmerged', 'stopped', 'reviewable'],
      on: { retry, abandon, authorize: signReview },
    },
    kept: {
      description: "On its own branch or its plan's, not on the base.",
      tags: ['completed', 'kept', 'reviewable'],
      on: {
        integrated: { guard: 'onIntegrationBranch', target: 'merged', actions: 'reachBase' },
        removed,
        dropped: abandon,
        retry: { ...retry, guard: 'notLanded' },
        abandon: { guard: 'notLanded', target: abandon },
        authorize: signReview,
        land,
      },
    },
    pushed: {
      description: 'Its branch is on the remote.',
      tags: ['completed', 'reviewable'],
      on: { retry, land, abandon, authorize: signReview },
    },
    pull_request: {
      description: 'A pull request is open.',
      tags: ['completed', 'reviewable'],
      on: { retry, land, abandon, authorize: signReview },
    },
    in_checkout: { description: "Left as edits in the user's checkout.", tags: 'completed', on: { abandon } },
  },
});

export const cancelled = taskSetup.createStateConfig({
  description: 'Stopped on request. Its partial work is on its branch.',
  tags: ['resting', 'pending'],
  on: { retry, reopen, abandon, authorize: signReview },
});

export const abandoned = taskSetup.createStateConfig({
  description: 'Given up by a person, deleted from its plan, or archived by a reset of that plan.',
  tags: ['resting', 'pending'],
  meta: { effect: 'discard' },
  entry: ['clearHalt', 'forgetPass'],
  on: { 'worktree.kept': takeWorktree, reopen, authorize: signReview },
});
