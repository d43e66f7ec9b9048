// One attempt, and its judgement.
import { haltFor, interruptions, named, taskSetup } from '../setup.js';

export const awaitingSlot = taskSetup.createStateConfig({
  description: 'Waits for a free coder slot, for a repair or after an interruption.',
  tags: ['slot', 'beforeAttempt'],
  meta: { effect: 'takeSlot' },
  on: {
    'slot.granted': 'coding',
    cancel: { target: 'stopping', actions: 'interruptCoder' },
    fault: interruptions.fault,
  },
});

export const coding = taskSetup.createStateConfig({
  description: 'The coder works on one attempt.',
  tags: ['slot', 'beforeAttempt'],
  meta: { effect: 'code' },
  entry: 'startAttempt',
  always: { guard: 'external', target: 'outside' },
  on: {
    coded: { target: 'capturing', actions: 'takeEnding' },
    fault: { target: 'capturing', actions: 'coderFailed' },
    cancel: { target: 'stopping', actions: 'interruptCoder' },
  },
});

export const outside = taskSetup.createStateConfig({
  description: 'A worker that the engine did not launch takes the attempt.',
  tags: 'slot',
  initial: 'readying',
  on: {
    fault: { target: 'capturing', actions: 'coderFailed' },
    cancel: { target: 'stopping', actions: 'takeBack' },
  },
  states: {
    readying: {
      description: 'Makes a worktree for this execution alone.',
      tags: 'beforeAttempt',
      meta: { effect: 'offer' },
      on: { offered: { target: 'offered', actions: 'takeOffer' } },
    },
    offered: {
      description: 'Waits for a worker. The first claim wins.',
      tags: 'beforeAttempt',
      meta: { effect: 'awaitClaim' },
      on: { claim: { target: 'claimed', actions: 'openExecution' } },
    },
    claimed: {
      description: 'A worker holds one lease, which it cannot renew.',
      meta: { effect: 'awaitResult' },
      exit: 'closeExecution',
      on: {
        hand_in: { guard: 'holdsLease', target: '#task.capturing', actions: 'takeHandIn' },
        coded: { target: '#task.capturing', actions: 'takeEnding' },
        revoke: { target: '#task.capturing', actions: 'takeBack' },
      },
    },
  },
});

export const capturing = taskSetup.createStateConfig({
  description: "Whatever the worktree holds becomes one commit on the task's branch.",
  tags: 'beforeAttempt',
  meta: { effect: 'capture' },
  on: {
    captured: { target: 'resolving.attempt', actions: 'takeCapture' },
    // Until the pre-commit hook has seen it, the attempt is not finished.
    cancel: { target: 'stopping', actions: 'interruptCoder' },
    fault: interruptions.fault,
  },
});

export const judging = taskSetup.createStateConfig({
  description: 'Guards, criteria, the test command and the post validators judge the commit in a clean worktree.',
  tags: 'beforeAttempt',
  meta: { effect: 'judge' },
  on: {
    judged: { target: 'resolving.judgement', actions: 'takeJudgement' },
    limited: [{ guard: 'mayWait', target: 'waiting', actions: named('noteLimit', 'judging') }, haltFor('usage_limit')],
    ...interruptions,
  },
});

export const diagnosing = taskSetup.createStateConfig({
  description: 'After a stall, a model says whether the code, a hint or the spec is wrong. It can pass nothing.',
  tags: 'beforeAttempt',
  meta: { effect: 'diagnose' },
  on: {
    diagnosed: { target: 'resolving.diagnosis', actions: 'takeDiagnosis' },
    ...interruptions,
  },
});

export const learning = taskSetup.createStateConfig({
  description: 'The work has passed after a stall. What helped is kept for later tasks.',
  meta: { effect: 'learn' },
  on: { learned: { target: 'delivering', actions: 'forgetStall' }, ...interruptions },
});

export const waiting = taskSetup.createStateConfig({
  description: 'A usage limit was hit. Waits until it resets; no attempt is spent.',
  tags: 'beforeAttempt',
  meta: { effect: 'sleep' },
  on: {
    woke: [
      { guard: named('resumesAt', 'coding'), target: 'awaitingSlot', actions: 'endWait' },
      { guard: named('resumesAt', 'judging'), target: 'judging', actions: 'endWait' },
      { target: 'judgingSpec', actions: 'endWait' },
    ],
    ...interruptions,
  },
});
