import type { Kind } from '../../../machines/messages.js';
import type { PlanEffect } from '../../../machines/plan.js';
import type { QueueEffect } from '../../../machines/queue.js';
import type { TaskEffect } from '../../../machines/task-setup.js';
import type { TrainEffect } from '../../../machines/train.js';
import type { Effect } from '../runtime.js';
import { admit } from './admit.js';
import { announce } from './announce.js';
import { assemble } from './assemble.js';
import { capture, code, sleep, stop, takeSlot } from './code.js';
import { diagnose } from './diagnose.js';
import { judge, judgeSpec, preflight } from './judge.js';
import { discard, keepWorktree } from './keep.js';
import { gate, land } from './land.js';
import { learn } from './learn.js';
import { open } from './open-plan.js';
import { awaitClaim, awaitResult, offer } from './outside.js';
import { prepare } from './prepare.js';
import { publishPlan, publishTask } from './publish.js';

const task: Record<TaskEffect, Effect<'task'>> = {
  ...{ takeSlot, prepare, preflight, judgeSpec, code, capture, judge, diagnose, sleep, stop, keepWorktree, discard },
  ...{ offer, awaitClaim, awaitResult, learn },
  publish: publishTask,
};
const train: Record<TrainEffect, Effect<'train'>> = { assemble, gate, land };
const plan: Record<PlanEffect, Effect<'plan'>> = { open, publish: publishPlan };
const queue: Record<QueueEffect, Effect<'queue'>> = { admit };

/** What each name in a state's `meta.effect` does. */
export const effects: { [K in Kind]: Record<string, Effect<K>> } = { task, train, plan, queue, job: { announce } };
