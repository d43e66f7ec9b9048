import { assertEvent, setup } from 'xstate';
import { audit, tell, type Message } from '../messages.js';
import { namingFor } from '../naming.js';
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

const { when, act, take } = namingFor<QueueContext, QueueEvent>();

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
    mayAdd: when(
      'The plan is not queued here yet, and its place is at an end or beside a queued plan.',
      (queue, event) => event.type === 'add' && !entryOf(queue, event.plan) && isPlace(queue, event.plan, event.place),
    ),
    mayMove: when('The plan is queued here and is not running.', (queue, event) => {
      assertEvent(event, ['move', 'remove']);
      const entry = entryOf(queue, event.plan);
      return !!entry && !isRunning(entry) && (event.type === 'remove' || isPlace(queue, event.plan, event.place));
    }),
    isItsTurn: when(
      'That plan is the next to start.',
      (queue, event) => event.type === 'plan.started' && nextPlan(queue)?.plan === event.plan,
    ),
    awaited: when(
      'This queue started that job.',
      ({ entries }, event) =>
        event.type === 'plan.ended' && entries.some((entry) => isRunning(entry) && entry.turn?.jobId === event.jobId),
    ),
    hasNext: when('A plan may start now.', (queue) => nextPlan(queue) !== undefined),
    busy: when('One of its plans is running.', ({ entries }) => entries.some(isRunning)),
    quiet: when('None of its plans is running.', ({ entries }) => !entries.some(isRunning)),
    empty: when('It holds no plan.', ({ entries }) => entries.length === 0),
    hasPlans: when('It holds a plan.', ({ entries }) => entries.length > 0),
  },
  actions: {
    rearrange: take(['add', 'move', 'remove'], (queue, event) => {
      const { plan } = event;
      const entry = event.type === 'add' ? { plan, path: event.path, turn: null } : entryOf(queue, plan);
      const place = 'place' in event ? event.place : null;
      const entries = entry && place ? placed(queue.entries, entry, place) : without(queue.entries, plan);
      return { set: { entries }, say: [audit(`queue_${event.type}`, { plan, place })] };
    }),
    newRun: take('run', (queue, event) => ({ set: newRun(queue, event) })),
    noteStart: take('plan.started', (queue, { jobId }) => ({
      set: giveTurn(queue, { jobId, status: 'running', fault: null, delivery: null }),
    })),
    noteFault: take('fault', (queue, { fault }) => ({
      set: giveTurn(queue, { jobId: null, status: 'failed', fault, delivery: null }),
    })),
    endTurn: take('plan.ended', (queue, event) => ({ set: endTurn(queue, event) })),
    cancelPlans: act(({ entries }) => ({
      say: entries.filter(isRunning).map(({ plan }) => tell('plan', plan, { type: 'cancel' })),
    })),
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
