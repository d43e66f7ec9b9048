import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { readTextFile } from '../config/text-file.js';
import { MAX_PLAN_MEGABYTES } from '../plans/plan.js';
import type { TaskInput } from '../plans/write.js';
import { Refusal } from '../system/errors.js';
import { readText } from '../system/files.js';
import type { Context } from './context.js';
import { findPlan, storedPlan, validatePlan } from './plans.js';
import type { PlanValidationView } from './views/plan.js';

// The Markdown parser is loaded only when a plan is written.
const writer = (): Promise<typeof import('../plans/write.js')> => import('../plans/write.js');

function assertSize(source: string): void {
  if (Buffer.byteLength(source) <= MAX_PLAN_MEGABYTES * 2 ** 20) return;
  const message = `The plan would be larger than the limit of ${MAX_PLAN_MEGABYTES} MB.`;
  throw new Refusal('plan_too_large', message, 'Split it into several plans, and queue them.');
}

/** Writes a new plan into the plans folder. It never replaces another; the same plan again changes nothing. */
export async function proposePlan(
  context: Context,
  plan: { name: string; intent: string; tasks?: TaskInput[] },
  mode?: string,
): Promise<PlanValidationView> {
  const { name } = plan;
  const [{ planPath }, { newPlanSource }] = await Promise.all([import('../plans/locate.js'), writer()]);
  const path = planPath(context.repository.root, name);
  const source = newPlanSource(plan);
  assertSize(source);
  const existing = readText(path);
  // A plan that ran from another file has state under this name, which a new plan must not inherit.
  const ranFrom = storedPlan(context, name)?.context.version?.path ?? path;
  if ((existing ?? source) !== source || ranFrom !== path) {
    const hint = 'Choose another name, or change its tasks with generate_spec.';
    throw new Refusal('plan_exists', `There is already a plan named ${name}.`, hint, { plan: name });
  }
  mkdirSync(dirname(path), { recursive: true });
  if (existing === null) writeFileSync(path, source, { flag: 'wx' });
  return validatePlan(context, name, mode);
}

/** Adds a task to a plan's file, or rewrites the one of that name. */
export async function writePlanTask(
  context: Context,
  fileOrName: string,
  task: TaskInput,
  mode?: string,
): Promise<PlanValidationView> {
  const [{ path }, { upsertTask }] = await Promise.all([findPlan(context, fileOrName), writer()]);
  // Nothing is awaited between reading and writing, so calls made side by side lose no task.
  const source = upsertTask(readTextFile(path, MAX_PLAN_MEGABYTES), task);
  assertSize(source);
  writeFileSync(path, source);
  return validatePlan(context, path, mode);
}
