import { assertEvent, assign, enqueueActions, setup } from 'xstate';
import { apply, audit, tell, type Message } from '../messages.js';
import type { QueueContext, QueueEvent } from './context.js';
import { endTurn, entryOf, giveTurn, isPlace, isRunning, newRun, nextPlan, placed, without } from './rules.js';

export type QueueEffect = 'admit';

const run = { target: 'choosing', actions: 'newRun' } as const;

/** While it is held, whatever changes the queue may change whose turn it is. */
const whileHeld = {
  add: { guard: 'mayAdd', target: 'choosing', actions: 'rearrange' },
  move: { guard: 'mayMove', target: 'choosing', actions: 'rearrange' },
  remove: { guard: 'mayMove', target: 'choosing', actions: 'rearrange' },
  'plan.ended': { guard: 'awaited', target: 'choosing', actions: 'endTurn' },
  cancel: 'cancelling',
} as const;

export const queueMachine = setup({
  // eslint-disable-next-line @typescript-eslint/no-unnecessary-type-assertion -- XState infers its types from it
  types: {} as {
    context: QueueContext;
    input: QueueContext;
    events: QueueEvent;
    emitted: Message;
    meta: { effect: QueueEffect };
    tags: 'resting';
  },
  guards: {
    mayAdd: ({ context, event }) =>
      event.type === 'add' && !entryOf(context, event.plan) && isPlace(context, event.plan, event.place),
    mayMove: ({ context, event }) => {
      assertEvent(event, ['move', 'remove']);
      const entry = entryOf(context, event.plan);
      return !!entry && !isRunning(entry) && (event.type === 'remove' || isPlace(context, event.plan, event.place));
    },
    isItsTurn: ({ context, event }) => event.type === 'plan.started' && nextPlan(context)?.plan === event.plan,
    awaited: ({ context, event }) =>
      event.type === 'plan.ended' &&
      context.entries.some((entry) => isRunning(entry) && entry.turn?.jobId === event.jobId),
    hasNext: ({ context }) => nextPlan(context) !== undefined,
    busy: ({ context }) => context.entries.some(isRunning),
    quiet: ({ context }) => !context.entries.some(isRunning),
    empty: ({ context }) => context.entries.length === 0,
    hasPlans: ({ context }) => context.entries.length > 0,
  },
  actions: {
    rearrange: enqueueActions(({ context, event, enqueue }) => {
      assertEvent(event, ['add', 'move', 'remove']);
      const { plan } = event;
      const entry = event.type === 'add' ? { plan, path: event.path, turn: null } : entryOf(context, plan);
      const place = 'place' in event ? event.place : null;
      const entries = entry && place ? placed(context.entries, entry, place) : without(context.entries, plan);
      apply(enqueue, { set: { entries }, say: [audit(`queue_${event.type}`, { plan, place })] });
    }),
    newRun: assign(({ context, event }) => (event.type === 'run' ? newRun(context, event) : {})),
    noteStart: assign(({ context, event }) => {
      assertEvent(event, 'plan.started');
      return giveTurn(context, { jobId: event.jobId, status: 'running', fault: null, delivery: null });
    }),
    noteFault: assign(({ context, event }) => {
      assertEvent(event, 'fault');
      return giveTurn(context, { jobId: null, status: 'failed', fault: event.fault, delivery: null });
    }),
    endTurn: assign(({ context, event }) => (event.type === 'plan.ended' ? endTurn(context, event) : {})),
    cancelPlans: enqueueActions(({ context, enqueue }) => {
      for (const { plan } of context.entries.filter(isRunning)) enqueue.emit(tell('plan', plan, { type: 'cancel' }));
    }),
  },
}).createMachine({
  id: 'queue',
  description: 'Plans that run in order. One runner holds it, and a running plan cannot be moved.',
  context: ({ input }) => input,
  initial: 'idle',
  on: {
    add: { guard: 'mayAdd', actions: 'rearrange' },
    move: { guard: 'mayMove', actions: 'rearrange' },
    remove: { guard: 'mayMove', actions: 'rearrange' },
  },
  states: {
    idle: { description: 'Nobody runs it.', tags: 'resting', on: { run } },
    choosing: {
      description: 'Looks for a plan to start. One that stopped holds up the rest, unless the run is non-blocking.',
      always: [
        { guard: 'hasNext', target: 'admitting' },
        { guard: 'busy', target: 'running' },
        { guard: 'empty', target: 'drained' },
        { target: 'stopped' },
      ],
    },
    admitting: {
      description: 'Reads and validates the next plan as its file is now, and starts it.',
      meta: { effect: 'admit' },
      on: {
        'plan.started': { guard: 'isItsTurn', target: 'choosing', actions: 'noteStart' },
        fault: { target: 'choosing', actions: 'noteFault' },
        ...whileHeld,
      },
    },
    running: {
      description: 'Its plans are at work, as many at once as the run allows.',
      on: whileHeld,
    },
    cancelling: {
      description: 'Waits for its running plans to stop.',
      entry: 'cancelPlans',
      always: { guard: 'quiet', target: 'cancelled' },
      on: { 'plan.ended': { guard: 'awaited', actions: 'endTurn' } },
    },
    stopped: {
      description: 'A plan could not start, or has a blocked, errored or unmerged task.',
      tags: 'resting',
      always: { guard: 'empty', target: 'idle' },
      on: { run },
    },
    drained: {
      description: 'It has moved past all its plans.',
      tags: 'resting',
      always: { guard: 'hasPlans', target: 'idle' },
      on: { run },
    },
    cancelled: { description: 'Stopped on request.', tags: 'resting', on: { run } },
  },
});
