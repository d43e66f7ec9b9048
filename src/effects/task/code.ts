import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { currentJob } from '../../../machines/task/context.js';
import { changedFiles } from '../../git/commits.js';
import type { FrozenTask } from '../../store/frozen.js';
import { wasLaunched } from '../../system/children/child.js';
import { CODER } from '../../work/agent/code.js';
import { silenceWatch } from '../job/announce.js';
import { toolsOf } from '../resources.js';
import type { Effect, EffectRun } from '../runtime.js';
import { saveWork } from './prepare.js';
import { addToAttempt, assignmentOf, attemptFile } from './shared/attempts.js';
import { holdBudget } from './shared/budget.js';
import { promptOf, takeReceipt } from './shared/prompt.js';

/** Work that has begun is finished before new work of the same rank starts. */
const BEGUN = 0.5;
const MOST_FILES_NAMED = 200;

export function acquireSlot({ runtime, id, context, signal }: EffectRun<'task'>): Promise<void> {
  const { limits } = runtime.engine.store.blob<FrozenTask>(context.version.blob).setup.protocol;
  const priority = (context.plan?.rank ?? 1) + (context.start ? BEGUN : 0);
  return runtime.coders.acquire(id, { limit: limits.concurrency, priority }, signal);
}

export const takeSlot: Effect<'task'> = async (run) => {
  await acquireSlot(run);
  return { type: 'slot.granted' };
};

export const code: Effect<'task'> = async (run) => {
  const { context, runtime } = run;
  const { engine, logins } = runtime;
  const tools = await toolsOf(run);
  const { task, resources, executor } = tools;
  const { agent } = task.setup.protocol.coder;
  await acquireSlot(run);

  const prompt = promptOf(run, tools);
  if (!wasLaunched(join(run.dir, CODER))) {
    const askedAt = engine.find('job', engine.context('job', currentJob(context)).rootId)?.document.history[0]?.at ?? 0;
    const fault = logins.failureFor(agent, askedAt);
    if (fault) return { type: 'fault', fault };
    holdBudget(run, task.setup);
    writeFileSync(attemptFile(run, 'prompt.md'), resources.redactor()(prompt));
  }

  const { ending, said, receipt } = await executor.code(
    resources,
    assignmentOf(context, task),
    prompt,
    silenceWatch(run, task),
  );
  if (ending.kind === 'finished') logins.record(agent, null);
  if (ending.kind === 'fault' && ending.fault.reason === 'login_failed') logins.record(agent, ending.fault);
  const { checkpoint, receiptRefusal } = await takeReceipt(run, tools, receipt);
  addToAttempt(run, { ending: ending.kind === 'unfinished' ? ending.reason : ending.kind, said, receipt: checkpoint });
  return { type: 'coded', ending, checkpoint, receiptRefusal };
};

const HOOK_CUT_SHORT = 'The task was cancelled before the pre-commit hook had passed this work. Check it over.';

async function captureWork(run: EffectRun<'task'>, runHook: boolean): ReturnType<Effect<'task'>> {
  const { context, id } = run;
  const { task, resources, executor } = await toolsOf(run);
  const captured = context.start ? await executor.capture(resources, assignmentOf(context, task), runHook) : null;
  const work = captured ? await saveWork(resources, context, captured.commit) : context.work;
  // Until the machine has the commit on record, the worktree is the only sure way back to it.
  const worktree = resources.pool.ownedBy(id);
  run.afterwards.push(() => resources.pool.release(id));
  // A worker that is late or was revoked may be writing still, so its worktree stays until `prune`.
  const cutOff = context.executions.some((each) => each.worktree === worktree?.path && each.ended !== 'handed_in');
  if (worktree?.purpose === 'outside' && !cutOff)
    run.afterwards.push(() => void resources.pool.remove(worktree).catch(console.error));
  if (captured && runHook) addToAttempt(run, { work });
  const files = work && context.checkpointIsFresh ? await changedFiles(resources.git, work.start, work.commit) : [];
  // A retry judges finished work without a new capture, so a cancel must not be a way round the hook.
  const cutShort = !runHook && work && task.setup.preCommitHook && context.ending?.kind === 'finished';
  return {
    type: 'captured',
    work,
    hookRejection: captured ? (captured.hookRejection ?? (cutShort ? HOOK_CUT_SHORT : null)) : context.hookRejection,
    changedFiles: files.slice(0, MOST_FILES_NAMED),
  };
}

export const capture: Effect<'task'> = (run) => captureWork(run, run.context.ending?.kind === 'finished');

/** The task's children were ended when it left its last state, so only the capture is left. */
export const stop: Effect<'task'> = (run) => captureWork(run, false);

/** Timers stand still while a machine sleeps, so the clock is asked again and again. */
export async function sleepUntil(until: number, signal: AbortSignal): Promise<void> {
  while (Date.now() < until) await delay(Math.min(until - Date.now(), 5000), undefined, { signal });
}

export const sleep: Effect<'task'> = async ({ context, signal }) => {
  await sleepUntil(context.waiting?.until ?? 0, signal);
  return { type: 'woke' };
};
