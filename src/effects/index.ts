import type { Kind } from '../../machines/messages.js';
import type { PlanEffect } from '../../machines/plan/setup.js';
import type { QueueEffect } from '../../machines/queue/chart.js';
import type { TaskEffect } from '../../machines/task/setup.js';
import type { TrainEffect } from '../../machines/train/chart.js';
import { announce } from './job/announce.js';
import { confirm } from './plan/confirm.js';
import { open } from './plan/open.js';
import { publish as publishPlan } from './plan/publish.js';
import { admit } from './queue/admit.js';
import type { Effect } from './runtime.js';
import { archiveWork } from './task/archive-work.js';
import { awaitClaim } from './task/await-claim.js';
import { awaitResult } from './task/await-result.js';
import { capture } from './task/capture.js';
import { code } from './task/code.js';
import { diagnose } from './task/diagnose.js';
import { discard } from './task/discard.js';
import { judgeSpec } from './task/judge-spec.js';
import { judge } from './task/judge.js';
import { keepWorktree } from './task/keep-worktree.js';
import { learn } from './task/learn.js';
import { offer } from './task/offer.js';
import { preflight } from './task/preflight.js';
import { prepare } from './task/prepare.js';
import { publish } from './task/publish.js';
import { sleep } from './task/sleep.js';
import { stop } from './task/stop.js';
import { takeSlot } from './task/take-slot.js';
import { assemble } from './train/assemble.js';
import { gate } from './train/gate.js';
import { land } from './train/land.js';

const task: Record<TaskEffect, Effect<'task'>> = {
  ...{ archiveWork, takeSlot, prepare, preflight, judgeSpec, code, offer, awaitClaim, awaitResult, capture },
  ...{ judge, diagnose, learn, sleep, publish, stop, keepWorktree, discard },
};
const train: Record<TrainEffect, Effect<'train'>> = { assemble, gate, land };
const plan: Record<PlanEffect, Effect<'plan'>> = { open, confirm, publish: publishPlan };
const queue: Record<QueueEffect, Effect<'queue'>> = { admit };

/** What each name in a state's `meta.effect` does. */
export const effects: { [K in Kind]: Record<string, Effect<K>> } = { task, train, plan, queue, job: { announce } };
