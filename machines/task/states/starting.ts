// How a run begins, up to the coder.
import { haltFor, interruptions, named, taskSetup } from '../setup.js';

export const restarting = taskSetup.createStateConfig({
  description: 'A retry, or its plan, runs it again. Picks how much has to be done anew.',
  always: [
    { guard: 'freshStart', target: 'startingOver', actions: [named('beginRun', 'code'), 'forgetAttempts'] },
    { guard: 'hasLanded', target: 'pending', actions: [named('beginRun', 'code'), 'forgetAttempts', 'forgetWork'] },
    { guard: 'needsCoder', target: 'pending', actions: named('beginRun', 'code') },
    { guard: 'workHasPassed', target: 'pending', actions: named('beginRun', 'deliver') },
    { guard: 'coderFinished', target: 'pending', actions: named('beginRun', 'judge') },
    { target: 'pending', actions: named('beginRun', 'code') },
  ],
});

export const authorized = taskSetup.createStateConfig({
  description: 'A person has said to proceed. Picks where the task goes on.',
  always: [
    { guard: 'aboutTheSpec', target: 'pending', actions: 'acceptSpec' },
    { guard: 'reviewOfWork', target: 'pending', actions: ['signReviews', 'proceedAsSigned'] },
    { guard: 'reviewOfTarget', target: 'pending', actions: ['signReviews', 'acceptAsIs'] },
    { guard: 'workIsUnfinished', target: 'pending', actions: named('proceed', 'code') },
    { guard: 'nothingChanged', target: 'pending', actions: 'acceptAsIs' },
    { guard: 'changedSinceJudged', target: 'pending', actions: named('proceed', 'judge') },
    { target: 'pending', actions: [named('proceed', 'deliver'), 'verify'] },
  ],
});

export const startingOver = taskSetup.createStateConfig({
  description: 'A fresh start: puts the earlier work under an archive ref.',
  tags: ['pending', 'beforeAttempt'],
  meta: { effect: 'archiveWork' },
  on: { archived: { target: 'pending', actions: 'forgetWork' }, ...interruptions },
});

export const pending = taskSetup.createStateConfig({
  description: 'Waits for a free coder slot.',
  tags: ['pending', 'slot', 'beforeAttempt'],
  meta: { effect: 'takeSlot' },
  always: { guard: 'needsNoCoder', target: 'preparing' },
  on: { 'slot.granted': 'preparing', ...interruptions },
});

export const preparing = taskSetup.createStateConfig({
  description: "Brings earlier work onto the target's tip, notices what was done by hand, and readies a worktree.",
  tags: ['slot', 'beforeAttempt'],
  meta: { effect: 'prepare' },
  on: { prepared: { target: 'preflight', actions: 'takePrepared' }, ...interruptions },
});

export const preflight = taskSetup.createStateConfig({
  description: 'Runs the criteria before any work, to learn which of them prove something.',
  tags: ['slot', 'beforeAttempt'],
  meta: { effect: 'preflight' },
  always: [
    { guard: 'stillVerified', target: 'delivering' },
    { guard: 'nothingToPreflight', target: 'judgingSpec' },
  ],
  on: { preflighted: { target: 'judgingSpec', actions: 'takePreflight' }, ...interruptions },
});

export const judgingSpec = taskSetup.createStateConfig({
  description: 'The pre validators judge the spec.',
  tags: ['slot', 'beforeAttempt'],
  meta: { effect: 'judgeSpec' },
  always: { guard: 'specCleared', target: 'ready' },
  on: {
    'spec.judged': [
      { guard: 'specPasses', target: 'ready', actions: 'takeSpecVerdict' },
      { target: 'halting', actions: 'takeSpecVerdict' },
    ],
    limited: [
      { guard: 'mayWait', target: 'waiting', actions: named('noteLimit', 'judgingSpec') },
      haltFor('usage_limit'),
    ],
    ...interruptions,
  },
});

export const ready = taskSetup.createStateConfig({
  description: 'Work that may already be done is judged before any coder is paid.',
  always: [
    { guard: 'doneOnTarget', target: 'judging', actions: 'dropWork' },
    { guard: 'workAwaitsJudgement', target: 'judging' },
    { guard: named('goalIs', 'land'), ...haltFor('nothing_to_land') },
    { guard: 'holdsSlot', target: 'coding' },
    { target: 'awaitingSlot' },
  ],
});
