import type { Kind } from '../../machines/messages.js';
import type { PlanEffect } from '../../machines/plan/chart.js';
import type { QueueEffect } from '../../machines/queue/chart.js';
import type { TaskEffect } from '../../machines/task/setup.js';
import type { TrainEffect } from '../../machines/train/chart.js';
import { announce } from './job/announce.js';
import { open } from './plan/open.js';
import { admit } from './queue/admit.js';
import type { Effect } from './runtime.js';
import { capture, code, sleep, stop, takeSlot } from './task/code.js';
import { diagnose } from './task/diagnose.js';
import { judge, judgeSpec, preflight } from './task/judge.js';
import { discard, keepWorktree } from './task/keep-worktree.js';
import { learn } from './task/learn.js';
import { awaitClaim, awaitResult, offer } from './task/offer.js';
import { prepare } from './task/prepare.js';
import { publishPlan, publishTask } from './task/publish.js';
import { assemble } from './train/assemble.js';
import { gate, land } from './train/land.js';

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
