import { taskSetup } from './setup.js';

const resolvesTo = <const To extends string>(params: To) => ({ type: 'resolvesTo', params }) as const;
const haltIs = <const Type extends string>(params: Type) => ({ type: 'haltIs', params }) as const;
const bounceIs = <const Outcome extends string>(params: Outcome) => ({ type: 'bounceIs', params }) as const;

/** What can end any working state. */
const interruptions = {
  cancel: '#task.stopping',
  fault: { target: '#task.halting', actions: 'record' },
} as const;

const retry = { guard: 'notBlind', target: '#task.pending', actions: 'rerun' } as const;
const reopen = { target: '#task.pending', actions: 'rerun' } as const;
const land = { guard: 'mayLand', target: '#task.pending', actions: 'rerun' } as const;
const abandon = '#task.abandoned';
const signReview = { guard: 'signsReview', actions: 'signReview' } as const;

/** The whole life of a task. A state's `meta.effect` is the one thing that the runtime does while it is there. */
export const taskMachine = taskSetup.createMachine({
  id: 'task',
  description: 'One piece of work, from its spec to a landed commit.',
  context: ({ input }) => input,
  initial: 'pending',
  on: { spent: { actions: 'record' }, noted: { actions: 'record' } },
  states: {
    pending: {
      description: 'Waits for a free coder slot.',
      tags: 'slot',
      meta: { effect: 'takeSlot' },
      always: { guard: 'needsNoCoder', target: 'preparing' },
      on: { 'slot.granted': 'preparing', ...interruptions },
    },
    preparing: {
      description: "Brings earlier work onto the target's tip and readies a worktree.",
      tags: 'slot',
      meta: { effect: 'prepare' },
      on: { prepared: { target: 'preflight', actions: 'record' }, ...interruptions },
    },
    preflight: {
      description: 'Runs the criteria before any work, to learn which of them prove something.',
      tags: 'slot',
      meta: { effect: 'preflight' },
      always: [
        { guard: 'stillVerified', target: 'delivering' },
        { guard: 'nothingToPreflight', target: 'judgingSpec' },
      ],
      on: { preflighted: { target: 'judgingSpec', actions: 'record' }, ...interruptions },
    },
    judgingSpec: {
      description: 'The pre validators judge the spec.',
      tags: 'slot',
      meta: { effect: 'judgeSpec' },
      always: [
        { guard: 'halted', target: 'halting' },
        { guard: 'specCleared', target: 'ready' },
      ],
      on: {
        'spec.judged': { actions: 'record' },
        limited: [
          { guard: 'mayWait', target: 'waiting', actions: { type: 'noteLimit', params: 'judgingSpec' } },
          { target: 'halting', actions: 'haltForLimit' },
        ],
        ...interruptions,
      },
    },
    ready: {
      description: 'Work that may already be done is judged before any coder is paid.',
      always: [
        { guard: 'doneOnTarget', target: 'judging', actions: 'dropWork' },
        { guard: 'workAwaitsJudgement', target: 'judging' },
        { guard: 'landOnly', target: 'halting', actions: 'haltForLostWork' },
        { target: 'coding' },
      ],
    },
    coding: {
      description: 'The coder works on one attempt.',
      tags: 'slot',
      meta: { effect: 'code' },
      entry: 'startAttempt',
      always: { guard: 'external', target: 'outside' },
      on: {
        coded: { target: 'capturing', actions: 'record' },
        fault: { target: 'capturing', actions: 'coderFailed' },
        cancel: { target: 'stopping', actions: 'interruptCoder' },
      },
    },
    outside: {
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
          meta: { effect: 'offer' },
          on: { offered: { target: 'offered', actions: 'record' } },
        },
        offered: {
          description: 'Waits for a worker. The first claim wins.',
          meta: { effect: 'awaitClaim' },
          on: { claim: { target: 'claimed', actions: 'openExecution' } },
        },
        claimed: {
          description: 'A worker holds one lease, which it cannot renew.',
          meta: { effect: 'awaitResult' },
          exit: 'closeExecution',
          on: {
            hand_in: { guard: 'holdsLease', target: '#task.capturing', actions: 'record' },
            coded: { target: '#task.capturing', actions: 'record' },
            revoke: { target: '#task.capturing', actions: 'takeBack' },
          },
        },
      },
    },
    capturing: {
      description: "Whatever the worktree holds becomes one commit on the task's branch.",
      meta: { effect: 'capture' },
      on: {
        captured: { target: 'resolving', actions: 'record' },
        // Until the pre-commit hook has seen it, the attempt is not finished.
        cancel: { target: 'stopping', actions: 'interruptCoder' },
        fault: interruptions.fault,
      },
    },
    judging: {
      description: 'Guards, criteria, the test command and the post validators judge the commit in a clean worktree.',
      meta: { effect: 'judge' },
      on: {
        judged: { target: 'resolving', actions: 'record' },
        limited: [
          { guard: 'mayWait', target: 'waiting', actions: { type: 'noteLimit', params: 'judging' } },
          { target: 'halting', actions: 'haltForLimit' },
        ],
        ...interruptions,
      },
    },
    diagnosing: {
      description: 'After a stall, a model says whether the code, a hint or the spec is wrong. It can pass nothing.',
      meta: { effect: 'diagnose' },
      on: { diagnosed: { target: 'resolving', actions: 'record' }, ...interruptions },
    },
    resolving: {
      description: 'Decides what follows from an attempt, a judgement or a diagnosis.',
      always: [
        { guard: resolvesTo('judge'), target: 'judging' },
        { guard: resolvesTo('repair'), target: 'coding' },
        { guard: resolvesTo('wait'), target: 'waiting' },
        { guard: resolvesTo('diagnose'), target: 'diagnosing' },
        { guard: resolvesTo('learn'), target: 'learning', actions: 'verify' },
        { guard: resolvesTo('deliver'), target: 'delivering', actions: 'verify' },
        { guard: resolvesTo('already_satisfied'), target: 'done.already_satisfied' },
        { guard: resolvesTo('no_changes'), target: 'done.no_changes' },
        { guard: resolvesTo('give_up_rework'), target: 'unmerged', actions: 'restoreVerifiedWork' },
        { target: 'halting', actions: 'haltAsResolved' },
      ],
    },
    learning: {
      description: 'The work has passed after a stall. What helped is kept for later tasks.',
      meta: { effect: 'learn' },
      on: { learned: { target: 'delivering', actions: 'record' }, ...interruptions },
    },
    waiting: {
      description: 'A usage limit was hit. Waits until it resets; no attempt is spent.',
      meta: { effect: 'sleep' },
      on: {
        woke: [
          { guard: { type: 'resumesAt', params: 'coding' }, target: 'coding' },
          { guard: { type: 'resumesAt', params: 'judging' }, target: 'judging', actions: 'endWait' },
          { target: 'judgingSpec', actions: 'endWait' },
        ],
        ...interruptions,
      },
    },
    delivering: {
      description: 'The work has passed and goes where the protocol sends it.',
      initial: 'choosing',
      states: {
        choosing: {
          description: 'Picks the way of delivery. Unchecked or unsigned work is kept off the base.',
          always: [
            { guard: 'inCheckout', target: '#task.done.in_checkout' },
            { guard: 'needsReview', target: '#task.halting', actions: 'haltForReview' },
            { guard: 'hasTrain', target: 'onTrain' },
            { guard: { type: 'deliveryIs', params: 'branch' }, target: '#task.done.kept' },
            { target: 'publishing' },
          ],
        },
        onTrain: {
          description: "The target's train tests the merged result and lands it.",
          entry: 'board',
          on: {
            landed: [
              { guard: 'landedEmpty', target: '#task.done.already_satisfied', actions: 'record' },
              { guard: 'landedOnBase', target: '#task.done.merged', actions: 'record' },
              { target: '#task.done.kept', actions: 'record' },
            ],
            bounced: { target: 'bounced', actions: 'record' },
            cancel: { actions: 'leaveTrain' },
            withdrawn: '#task.stopping',
            fault: interruptions.fault,
          },
        },
        publishing: {
          description: 'Pushes the branch, and opens a pull request if asked.',
          meta: { effect: 'publish' },
          on: {
            published: [
              { guard: { type: 'deliveryIs', params: 'push' }, target: '#task.done.pushed', actions: 'record' },
              { target: '#task.done.pull_request', actions: 'record' },
            ],
            bounced: { target: 'bounced', actions: 'record' },
            ...interruptions,
          },
        },
        bounced: {
          description: 'It did not land. A conflict or a red combination goes back to the coder, a few times.',
          always: [
            { guard: 'cancelRequested', target: '#task.stopping' },
            { guard: 'mayRework', target: '#task.pending', actions: 'rework' },
            { target: '#task.unmerged' },
          ],
        },
      },
    },
    stopping: {
      description: 'Ends what runs for the task and captures its partial work.',
      meta: { effect: 'stop' },
      on: { captured: { target: 'cancelled', actions: ['recordStop', 'endWait'] }, fault: interruptions.fault },
    },
    halting: {
      description: 'Names the halt.',
      entry: 'countHalt',
      always: [
        { guard: haltIs('blocker'), target: 'halted.blocker' },
        { guard: haltIs('escalate'), target: 'halted.escalate' },
        { guard: haltIs('validator_error'), target: 'halted.validator_error' },
        { guard: haltIs('environment_error'), target: 'halted.environment_error' },
        { target: 'halted.internal_error' },
      ],
    },
    halted: {
      description: 'Stopped with its work kept. The halt says who moves next.',
      tags: 'resting',
      meta: { effect: 'keepWorktree' },
      initial: 'internal_error',
      on: { 'worktree.kept': { actions: 'record' }, abandon },
      states: {
        blocker: { description: 'Judged and rejected. Only new judgement leads on.', on: { retry, reopen } },
        escalate: {
          description: 'A person must decide.',
          on: {
            propose: { actions: 'record' },
            authorize: [
              { guard: 'proceeds', target: '#task.pending', actions: 'proceed' },
              { target: '#task.halting', actions: 'overrule' },
            ],
          },
        },
        validator_error: { description: 'A check gave no verdict.', on: { retry, reopen } },
        environment_error: {
          description: 'No coder, login, disk or budget, or prepare failed.',
          on: { retry, reopen },
        },
        internal_error: { description: 'A bug in Signalbox. The stack is kept.', on: { retry, reopen } },
      },
    },
    unmerged: {
      description: 'The work passed but could not be delivered. Its branch and worktree are kept.',
      tags: 'resting',
      meta: { effect: 'keepWorktree' },
      entry: 'auditUnmerged',
      initial: 'naming',
      on: { 'worktree.kept': { actions: 'record' }, retry, reopen, land, abandon },
      states: {
        naming: {
          description: 'Names the outcome.',
          always: [
            { guard: bounceIs('merge_conflict_escalated'), target: 'merge_conflict_escalated' },
            { guard: bounceIs('gate_failed'), target: 'gate_failed' },
            { guard: bounceIs('checkout_dirty'), target: 'checkout_dirty' },
            { target: 'delivery_failed' },
          ],
        },
        merge_conflict_escalated: { description: 'It conflicts with the target, and no rework is left.' },
        gate_failed: { description: 'Green alone, but red when combined with the target.' },
        checkout_dirty: { description: "Local changes in the target's checkout are in the way." },
        delivery_failed: { description: 'The push or pull request failed, or the target kept moving.' },
      },
    },
    done: {
      description: 'The task has gone as far as its delivery asks.',
      tags: 'resting',
      initial: 'kept',
      on: { reopen },
      states: {
        merged: { description: 'On the base branch.' },
        already_satisfied: {
          description: 'Its criteria hold on the target with no change.',
          on: { integrated: { actions: 'record' }, authorize: signReview },
        },
        no_changes: {
          description: 'The coder changed nothing, and no criterion shows the task done.',
          on: { retry, abandon, authorize: signReview },
        },
        kept: {
          description: "On its own branch or its plan's, not on the base.",
          on: {
            integrated: { guard: 'onIntegrationBranch', target: 'merged', actions: 'record' },
            retry: { ...retry, guard: 'notLanded' },
            abandon: { guard: 'notLanded', target: abandon },
            authorize: signReview,
            land,
          },
        },
        pushed: { description: 'Its branch is on the remote.', on: { retry, land, abandon, authorize: signReview } },
        pull_request: { description: 'A pull request is open.', on: { retry, land, abandon, authorize: signReview } },
        in_checkout: { description: "Left as edits in the user's checkout.", on: { abandon } },
      },
    },
    cancelled: {
      description: 'Stopped on request. Its partial work is on its branch.',
      tags: 'resting',
      on: { retry, reopen, abandon, authorize: signReview },
    },
    abandoned: {
      description: 'Given up by a person, or archived by a reset of its plan.',
      tags: 'resting',
      meta: { effect: 'discard' },
      entry: 'forgetWork',
      on: { 'worktree.kept': { actions: 'record' }, reopen, authorize: signReview },
    },
  },
});
