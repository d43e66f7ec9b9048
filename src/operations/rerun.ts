import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { whyNotRetried } from '../../machines/job/next.js';
import { readBlob, type FrozenPlan, type FrozenTask, type Setup, type SetupOptions } from '../store/blobs.js';
import { callerOf, type Caller } from '../submission/caller.js';
import { freezeSetup } from '../submission/freeze.js';
import { request } from '../supervisor/process/socket-client.js';
import { Refusal, refusalFor } from '../system/errors.js';
import type { Context } from './context.js';
import { getJob } from './jobs.js';
import { findPlanName, storedPlan } from './plans.js';
import { find, idsMatching } from './records.js';
import { assertIsolation, assertModule, cleanText, optionsOf, runPlan, titleOf } from './submit.js';
import type { JobView } from './views/job.js';

export interface RetryRequest extends SetupOptions {
  /** Appended to what the coder is told. */
  guidance?: string;
  replaceSpec?: string;
  freshStart?: boolean;
  force?: boolean;
}

/** Work runs again under the protocol of the checkout that submitted it, if that checkout still exists. */
export function inCheckoutOf(context: Context, { root }: Setup): Context {
  return existsSync(join(root, '.git')) ? { ...context, repository: { ...context.repository, root } } : context;
}

export async function refreeze(
  context: Context,
  old: Setup,
  options: SetupOptions,
): Promise<{ setup: Setup; caller: Caller }> {
  const { repository, sender } = inCheckoutOf(context, old);
  const setup = await freezeSetup(repository, sender.env, { ...old.options, ...optionsOf(options) }, old.base);
  return { setup, caller: callerOf(repository, setup, sender) };
}

/** A task as it last ran, with the options that are its own. */
function frozenTask(context: Context, id: string): { taskId: string; old: FrozenTask } {
  const { identity, version, ledger } = find(context, 'task', id).snapshot.context;
  const read = (blob: string): FrozenTask => readBlob(context.repository.stateDir, 'task', blob);
  const old = read(version.blob);
  const submitted = ledger.versions.findLast(({ cause }) => cause === 'submitted' || cause === 'reopen');
  if (!submitted || old.setup.options.delivery !== 'merge') return { taskId: identity.id, old };
  // In format 1, a person's retry that was to land the work was frozen as if the task itself had asked for `merge`.
  const options = optionsOf({ ...old.setup.options, delivery: read(submitted.blob).setup.options.delivery });
  return { taskId: identity.id, old: { ...old, setup: { ...old.setup, options } } };
}

function reworded(context: Context, old: FrozenTask, { guidance, replaceSpec }: RetryRequest): FrozenTask {
  if (replaceSpec === undefined)
    return guidance === undefined ? old : { ...old, guidance: [...old.guidance, cleanText(guidance, 'guidance')] };
  if (guidance !== undefined)
    throw new Refusal('usage', 'Guidance cannot go with a replaced spec.', 'Put the guidance into the new spec.');
  const spec = cleanText(replaceSpec);
  return { ...old, spec, guidance: [], title: old.plan ? old.title : titleOf(context, spec) };
}

export async function retryTask(context: Context, id: string, input: RetryRequest = {}): Promise<JobView> {
  const { taskId, old } = frozenTask(context, id);
  const task = reworded(context, old, input);
  // `merge` applies to this run only. If it were stored in the task, an orchestrator's later retry would land work too.
  const delivery = input.delivery === 'merge' ? undefined : input.delivery;
  const { setup, caller } = await refreeze(context, old.setup, { ...input, delivery });
  assertModule(setup.protocol, task.module);
  assertIsolation(setup.protocol, task.isolated);
  const { jobId } = await request(context.repository, 'retry', {
    caller,
    taskId,
    task: { ...task, setup },
    specReplaced: task.spec.trim() !== old.spec.trim(),
    freshStart: input.freshStart ?? false,
    force: input.force ?? false,
    delivery: input.delivery,
  });
  return getJob(context, jobId);
}

export function frozenPlan(context: Context, name: string): FrozenPlan {
  const version = storedPlan(context, name)?.context.version;
  if (version) return readBlob(context.repository.stateDir, 'plan', version.blob);
  throw new Refusal('plan_not_run', `The plan ${name} has never run.`, 'Run it first.', { plan: name });
}

/** Retries a job's task, or runs its plan again. */
export async function retryJob(context: Context, id: string, input: RetryRequest = {}): Promise<JobView> {
  const job = find(context, 'job', id).snapshot.context;
  const why = whyNotRetried(job, input.guidance !== undefined || input.replaceSpec !== undefined || !!input.freshStart);
  if (why) throw refusalFor(why);
  if (job.kind === 'task') return retryTask(context, job.subject, input);
  const { path, setup } = frozenPlan(context, job.subject);
  // The plan's file is read again, so an orchestrator could add work to it that no person has asked to land.
  const dropsMerge = setup.options.delivery === 'merge' && context.sender.by !== 'person';
  const options = optionsOf({ ...setup.options, ...(dropsMerge && { delivery: undefined }), ...optionsOf(input) });
  return runPlan(inCheckoutOf(context, setup), { ...options, plan: path, base: setup.base });
}

async function landTask(context: Context, id: string): Promise<string> {
  const { taskId, old } = frozenTask(context, id);
  const { setup, caller } = await refreeze(context, old.setup, {});
  const task = { ...old, setup };
  return (await request(context.repository, 'land_task', { caller, taskId, task })).jobId;
}

async function landPlan(context: Context, name: string): Promise<string> {
  const old = frozenPlan(context, name);
  const { setup, caller } = await refreeze(context, old.setup, {});
  return (await request(context.repository, 'land_plan', { caller, plan: { ...old, setup } })).jobId;
}

/** Sends a task's or a plan's kept work through the train to the base. */
export async function land(context: Context, taskOrPlan: string): Promise<JobView> {
  if (
    !storedPlan(context, taskOrPlan) &&
    (/^(task|j)_/.test(taskOrPlan) || idsMatching(context, 'task', taskOrPlan).length > 0)
  )
    return getJob(context, await landTask(context, taskOrPlan));
  const name = await findPlanName(context, taskOrPlan).catch((error: unknown) => {
    if (!(error instanceof Refusal) || error.code !== 'plan_not_found') throw error;
    const hint = '`signalbox task list` and `signalbox plan list` show them.';
    throw new Refusal('not_found', `There is no task or plan ${JSON.stringify(taskOrPlan)}.`, hint);
  });
  return getJob(context, await landPlan(context, name));
}
