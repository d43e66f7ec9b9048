import type { Criterion } from '../../machines/schemas.js';
import type { Protocol } from '../config/protocol.js';
import { MAX_SPEC_MEGABYTES } from '../config/text-file.js';
import type { PlanFile } from '../plans/folder.js';
import { parseHint } from '../plans/hints.js';
import { KEYS } from '../plans/metadata.js';
import type { FrozenPlan, FrozenTask, SetupOptions } from '../store/blobs.js';
import { callerOf } from '../submission/caller.js';
import { freezeSetup } from '../submission/freeze.js';
import { request } from '../supervisor/process/socket-client.js';
import { codeOf, Refusal } from '../system/errors.js';
import type { Context } from './context.js';
import { getJob } from './jobs.js';
import { findPlan } from './plans.js';
import { redacted } from './redacted.js';
import type { JobView } from './views/job.js';

const TITLE_LENGTH = 72;

export interface TaskRequest extends SetupOptions {
  spec: string;
  /** Hints, without their brackets. */
  checks?: string[];
  /** Globs of the existing tests that the task is meant to change. */
  changesTests?: string[];
  module?: string;
  isolated?: boolean;
}

/** A spec or guidance as it is stored, whichever system it was typed on. */
export function cleanText(text: string, what = 'spec'): string {
  if (Buffer.byteLength(text) > MAX_SPEC_MEGABYTES * 2 ** 20) {
    const hint = 'Shorten it, or put the detail in a file of the repository and name that file.';
    throw new Refusal('spec_too_large', `The ${what} is larger than the limit of ${MAX_SPEC_MEGABYTES} MB.`, hint);
  }
  const clean = text.replace(/\r\n?/g, '\n').trim();
  if (!clean) throw new Refusal('empty_spec', `The ${what} is empty.`, 'Say what the coder should do.');
  return clean;
}

/** The title goes into commit messages, so it is redacted before it is cut, at a sentence or else a word. */
export function titleOf(context: Context, spec: string): string {
  const line = redacted(context, spec.split('\n', 1)[0] ?? '')
    .replace(/^#+\s+/, '')
    .replace(/\s+/g, ' ')
    .trim();
  const letters = [...line.slice(0, 4 * TITLE_LENGTH)];
  if (letters.length <= TITLE_LENGTH) return line || 'Untitled task';
  const start = letters.slice(0, TITLE_LENGTH).join('');
  const sentence = /^(.{20,}?\w\w[.!?]) /u.exec(start)?.[1];
  return sentence ?? `${/^(.{40,}) /u.exec(start)?.[1] ?? letters.slice(0, TITLE_LENGTH - 1).join('')}…`;
}

/** Keeps only the options that were given, so that spreading them over an earlier run's options erases none. */
export function optionsOf({ mode, delivery, model }: SetupOptions): SetupOptions {
  return { ...(mode !== undefined && { mode }), ...(delivery && { delivery }), ...(model && { model }) };
}

function criteriaOfChecks(checks: string[]): Criterion[] {
  return checks.map((check, index) => {
    const text = check.trim().replace(/^\[(.*)\]$/s, '$1');
    return { id: `c${index + 1}`, text, hints: [parseHint(text)] };
  });
}

function changedTestsOf(given: string[] = []): Pick<FrozenTask, 'changesTests'> {
  if (given.length === 0) return {};
  const { read, expects } = KEYS.changesTests;
  const changesTests = read(given.join(','));
  if (changesTests?.length) return { changesTests };
  throw new Refusal(
    'bad_globs',
    `${JSON.stringify(given.join(','))} cannot name the tests to change.`,
    `Give ${expects}.`,
  );
}

export function assertModule({ modules }: Protocol, module: string | null): void {
  if (module === null || Object.hasOwn(modules, module)) return;
  const known = Object.keys(modules).join(', ');
  const hint = known ? `Use one of: ${known}.` : 'Add it under modules in .signalbox/protocol.yml, or name no module.';
  throw new Refusal('unknown_module', `The protocol has no module ${JSON.stringify(module)}.`, hint);
}

/** An outside worker cannot be ended, so it could go on editing the user's checkout after its lease. */
export function assertIsolation({ coder }: Protocol, isolated: boolean): void {
  if (isolated || coder.agent !== 'external') return;
  throw new Refusal(
    'isolation_required',
    'An outside worker needs a worktree of its own.',
    'Run the task without --no-isolation.',
  );
}

/** Checks a request and builds the frozen task from it. Nothing is stored. */
export async function freezeTask(context: Context, input: TaskRequest): Promise<FrozenTask> {
  const { checks = [], module = null, isolated = true } = input;
  const spec = cleanText(input.spec);
  const criteria = criteriaOfChecks(checks);
  const changedTests = changedTestsOf(input.changesTests);
  const setup = await freezeSetup(context.repository, context.sender.env, optionsOf(input));
  assertModule(setup.protocol, module);
  assertIsolation(setup.protocol, isolated);
  const unset = {
    guidance: [],
    frozen: [],
    skills: [],
    effort: null,
    maxAttempts: null,
    agentTimeoutMs: null,
    plan: null,
  };
  return { title: titleOf(context, spec), spec, criteria, module, isolated, setup, ...unset, ...changedTests };
}

/** Submits a task, and returns its job without waiting for it. */
export async function runTask(context: Context, input: TaskRequest): Promise<JobView> {
  const { repository, sender } = context;
  const task = await freezeTask(context, input);
  const { jobId } = await request(repository, 'run_task', { caller: callerOf(repository, task.setup, sender), task });
  return getJob(context, jobId);
}

/** Reads and freezes a plan, or refuses it with all its errors. `base` is that of an earlier run. */
async function freezePlan(
  context: Context,
  { name, path }: PlanFile,
  options: SetupOptions,
  base?: string,
): Promise<FrozenPlan> {
  const setup = await freezeSetup(context.repository, context.sender.env, optionsOf(options), base);
  const { readValidPlan } = await import('../plans/locate.js');
  return {
    name,
    path,
    plan: readValidPlan(path, setup.protocol, context.cwd, (text) => redacted(context, text)),
    setup,
  };
}

/** Starts or resumes a plan. */
export async function runPlan(
  context: Context,
  {
    plan: fileOrName,
    reset = false,
    base,
    ...options
  }: SetupOptions & { plan: string; reset?: boolean; base?: string },
): Promise<JobView> {
  const { repository, sender } = context;
  for (let tries = 3; ; tries--) {
    const file = await findPlan(context, fileOrName);
    const plan = await freezePlan(context, file, options, base);
    const body = { caller: callerOf(repository, plan.setup, sender), plan, reset, isNew: !file.ran };
    try {
      return getJob(context, (await request(repository, 'run_plan', body)).jobId);
    } catch (error) {
      if (codeOf(error) !== 'plan_name_taken' || tries === 1) throw error;
    }
  }
}
