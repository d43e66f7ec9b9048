import { setup } from 'xstate';
import type { Message } from '../messages.js';
import type { TaskStatus } from '../schemas.js';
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

/** What the rest of Signalbox may ask of a task's state. */
export type TaskTag =
  /** It holds a coder's slot, or waits for one. */
  | 'slot'
  /** It may still get an attempt without anybody's move. */
  | 'beforeAttempt'
  /** It waits for news from its target's train. */
  | 'onTargetTrain'
  /** The run is over. */
  | 'resting'
  /** It needs someone because something went wrong. */
  | 'stopped'
  /** It needs someone only to land it. */
  | 'kept'
  /** The work passed, and its delivery failed. */
  | 'bounced'
  /** Only a person's decision moves it on. */
  | 'escalated'
  /** It has been delivered somewhere short of the base, and may still need a person's review. */
  | 'reviewable'
  /** Its status in a plan, where that is not `in_progress`. */
  | Exclude<TaskStatus, 'in_progress'>;

/** The names that the chart is written in. */
export const taskSetup = setup({
  // eslint-disable-next-line @typescript-eslint/no-unnecessary-type-assertion -- XState infers its types from it
  types: {} as {
    context: TaskContext;
    input: TaskContext;
    events: TaskEvent;
    emitted: Message;
    meta: { effect: TaskEffect };
    tags: TaskTag;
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
