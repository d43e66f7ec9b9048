import { setup } from 'xstate';
import type { Message } from '../messages.js';
import type { Tag } from '../tags.js';
import { taskActions } from './actions.js';
import type { TaskContext } from './context.js';
import type { TaskEvent } from './events.js';
import { taskGuards } from './guards.js';
import type { NamedHalt } from './rules/halts.js';

export type TaskEffect =
  | 'archiveWork'
  | 'takeSlot'
  | 'prepare'
  | 'preflight'
  | 'judgeSpec'
  | 'code'
  | 'offer'
  | 'awaitClaim'
  | 'awaitResult'
  | 'capture'
  | 'judge'
  | 'diagnose'
  | 'learn'
  | 'sleep'
  | 'publish'
  | 'stop'
  | 'keepWorktree'
  | 'discard';

/** The names that the chart is written in. */
export const taskSetup = setup({
  // eslint-disable-next-line @typescript-eslint/no-unnecessary-type-assertion -- XState infers its types from it
  types: {} as {
    context: TaskContext;
    input: TaskContext;
    events: TaskEvent;
    emitted: Message;
    meta: { effect: TaskEffect };
    tags: Tag;
  },
  guards: taskGuards,
  actions: taskActions,
});

/** A guard or an action with its parameter. */
export const named = <const Type extends string, const Params extends string>(
  type: Type,
  params: Params,
): { type: Type; params: Params } => ({ type, params });

export const haltFor = <const Name extends NamedHalt>(
  name: Name,
): { target: '#task.halting'; actions: { type: 'haltFor'; params: Name } } => ({
  target: '#task.halting',
  actions: named('haltFor', name),
});

/** What can end any working state. */
export const interruptions = {
  cancel: '#task.stopping',
  fault: { target: '#task.halting', actions: 'takeFault' },
} as const;
