import { assign, enqueueActions, setup } from 'xstate';
import { apply, type Message } from '../messages.js';
import type { TrainContext, TrainEvent } from './context.js';
import { bisect, depart, place, restart, settle, withdraw } from './rules.js';

export type TrainEffect = 'assemble' | 'gate' | 'land';

/** How often a batch starts again because someone else moved the target. */
const MAX_RESTARTS = 5;

export const trainMachine = setup({
  // eslint-disable-next-line @typescript-eslint/no-unnecessary-type-assertion -- XState infers its types from it
  types: {} as {
    context: TrainContext;
    input: TrainContext;
    events: TrainEvent;
    emitted: Message;
    meta: { effect: TrainEffect };
    tags: 'resting';
  },
  guards: {
    hasPassengers: ({ context }) => context.waiting.length + context.suspects.length > 0,
    inBatch: ({ context, event }) => event.type === 'withdraw' && context.batch.some(({ id }) => id === event.id),
    batchIsEmpty: ({ context }) => context.batch.length === 0,
    alreadyPassed: ({ context: { batch, candidate } }) =>
      batch.every(
        (member) =>
          member.passedTree === candidate?.tree ||
          candidate?.placements.some(({ id, as }) => id === member.id && as === 'already_merged'),
      ),
    mayRestart: ({ context }) => context.restarts < MAX_RESTARTS,
  },
  actions: {
    board: assign(({ context, event }) =>
      event.type === 'board' ? { waiting: [...context.waiting, event.member] } : {},
    ),
    withdraw: enqueueActions(({ context, event, enqueue }) => {
      if (event.type === 'withdraw') apply(enqueue, withdraw(context, event.id));
    }),
    leaveLater: assign(({ context, event }) =>
      event.type === 'withdraw' ? { leaving: [...context.leaving, event.id] } : {},
    ),
    depart: assign(({ context }) => depart(context)),
    place: enqueueActions(({ context, event, enqueue }) => {
      if (event.type === 'assembled') apply(enqueue, place(context, event.candidate));
    }),
    noteSetback: assign(({ context, event }) => {
      if (event.type === 'fault') return { setback: { fault: event.fault } };
      if (event.type === 'refused') return { setback: { bounce: event.bounce } };
      const detail = `${context.target} moved ${MAX_RESTARTS + 1} times while the work was being tested.`;
      return { setback: { bounce: { outcome: 'delivery_failed' as const, detail, files: [] } } };
    }),
    bisect: enqueueActions(({ context, enqueue }) => apply(enqueue, bisect(context))),
    restart: enqueueActions(({ context, enqueue }) => apply(enqueue, restart(context))),
    countRestart: assign(({ context }) => ({ restarts: context.restarts + 1 })),
    settle: enqueueActions(({ context, enqueue }) => apply(enqueue, settle(context))),
  },
}).createMachine({
  id: 'train',
  description: 'Lands work on one branch, which only ever moves to a tree that passed.',
  context: ({ input }) => input,
  initial: 'idle',
  on: { board: { actions: 'board' }, withdraw: { actions: 'withdraw' } },
  states: {
    idle: {
      description: 'Nothing waits. The train never waits to fill a batch.',
      tags: 'resting',
      always: { guard: 'hasPassengers', target: 'assembling', actions: 'depart' },
    },
    assembling: {
      description: "Stacks one commit per member on the target's tip, without a checkout.",
      meta: { effect: 'assemble' },
      on: {
        assembled: { target: 'gating', actions: 'place' },
        withdraw: { guard: 'inBatch', target: 'idle', actions: ['leaveLater', 'restart'] },
        fault: { target: 'bisecting', actions: 'noteSetback' },
      },
    },
    gating: {
      description: "Runs the test command and the batch's criteria on the result, unless that very tree has passed.",
      meta: { effect: 'gate' },
      always: [
        { guard: 'batchIsEmpty', target: 'idle' },
        { guard: 'alreadyPassed', target: 'landing' },
      ],
      on: {
        passed: 'landing',
        refused: { target: 'bisecting', actions: 'noteSetback' },
        withdraw: { guard: 'inBatch', target: 'idle', actions: ['leaveLater', 'restart'] },
        fault: { target: 'bisecting', actions: 'noteSetback' },
      },
    },
    landing: {
      description: 'Fast-forwards the target to the very commit that passed.',
      meta: { effect: 'land' },
      on: {
        landed: { target: 'idle', actions: 'settle' },
        moved: [
          { guard: 'mayRestart', target: 'idle', actions: ['countRestart', 'restart'] },
          { target: 'bisecting', actions: 'noteSetback' },
        ],
        refused: { target: 'bisecting', actions: 'noteSetback' },
        withdraw: { guard: 'inBatch', actions: 'leaveLater' },
        fault: { target: 'bisecting', actions: 'noteSetback' },
      },
    },
    bisecting: {
      description: 'Splits a refused batch in two. A member that is refused alone is the culprit.',
      always: { target: 'idle', actions: 'bisect' },
    },
  },
});
