import { taskSetup } from './setup.js';
import { awaitingSlot, capturing, coding, diagnosing, judging, learning, outside, waiting } from './states/attempt.js';
import { delivering } from './states/delivering.js';
import { resolving } from './states/resolving.js';
import { abandoned, cancelled, done, halted, halting, stopping, unmerged } from './states/resting.js';
import {
  authorized,
  judgingSpec,
  pending,
  preflight,
  preparing,
  ready,
  restarting,
  startingOver,
} from './states/starting.js';

/** The whole life of a task. A state's `meta.effect` is the one thing that the runtime does while it is there. */
export const taskMachine = taskSetup.createMachine({
  id: 'task',
  description: 'One piece of work, from its spec to a landed commit.',
  context: ({ input }) => input,
  initial: 'pending',
  on: { spent: { actions: 'addUsage' }, noted: { actions: 'addNote' } },
  states: {
    ...{ restarting, authorized, startingOver, pending, preparing, preflight, judgingSpec, ready },
    ...{ awaitingSlot, coding, outside, capturing, judging, diagnosing, resolving, learning, waiting },
    delivering,
    ...{ stopping, halting, halted, unmerged, done, cancelled, abandoned },
  },
});
