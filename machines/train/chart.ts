import { setup } from 'xstate';
import type { Message } from '../messages.js';
import { namingFor } from '../naming.js';
import type { TrainContext, TrainEvent } from './context.js';
import { bisect, depart, place, restart, settle, withdraw } from './rules.js';

export type TrainEffect = 'assemble' | 'gate' | 'land';

/** How often a batch starts again because someone else moved the target. */
const MAX_RESTARTS = 5;

const { when, act, take } = namingFor<TrainContext, TrainEvent>();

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
    hasMembers: when('Some work waits to land.', ({ waiting, suspects }) => waiting.length + suspects.length > 0),
    inBatch: when(
      'The work is in the batch that is under way.',
      ({ batch }, event) => event.type === 'withdraw' && batch.some(({ id }) => id === event.id),
    ),
    batchIsEmpty: when('No member could be stacked on the tip.', ({ batch }) => batch.length === 0),
    alreadyPassed: when('Each member has passed on this very tree, or is already merged.', ({ batch, candidate }) =>
      batch.every(
        (member) =>
          member.passedTree === candidate?.tree ||
          candidate?.placements.some(({ id, as }) => id === member.id && as === 'already_merged'),
      ),
    ),
    mayRestart: when(
      `The batch has started again fewer than ${MAX_RESTARTS} times.`,
      ({ restarts }) => restarts < MAX_RESTARTS,
    ),
  },
  actions: {
    board: take('board', ({ waiting }, { member }) => ({ set: { waiting: [...waiting, member] } })),
    withdraw: take('withdraw', (train, { id }) => withdraw(train, id)),
    leaveLater: take('withdraw', ({ leaving }, { id }) => ({ set: { leaving: [...leaving, id] } })),
    depart: act((train) => ({ set: depart(train) })),
    place: take('assembled', (train, { candidate }) => place(train, candidate)),
    noteSetback: act(({ target }, event) => {
      if (event.type === 'fault') return { set: { setback: { fault: event.fault } } };
      if (event.type === 'refused') return { set: { setback: { bounce: event.bounce } } };
      const detail = `${target} moved ${MAX_RESTARTS + 1} times while the work was being tested.`;
      return { set: { setback: { bounce: { outcome: 'delivery_failed', detail, files: [] } } } };
    }),
    bisect: act(bisect),
    restart: act(restart),
    countRestart: act(({ restarts }) => ({ set: { restarts: restarts + 1 } })),
    settle: act(settle),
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
      always: { guard: 'hasMembers', target: 'assembling', actions: 'depart' },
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
