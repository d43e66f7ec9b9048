import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { readTextFile } from '../config/text-file.js';
import { planPath, PLANS_FOLDER } from '../plans/folder.js';
import { MAX_PLAN_MEGABYTES } from '../plans/plan.js';
import type { TaskDraft } from '../plans/write.js';
import { messageOf, Refusal } from '../system/errors.js';
import { readText, rewriteFile } from '../system/files.js';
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

function sourceOf(path: string): string {
  try {
    return readTextFile(path, MAX_PLAN_MEGABYTES);
  } catch (error) {
    const hint = `Save it as UTF-8 text of at most ${MAX_PLAN_MEGABYTES} MB.`;
    throw new Refusal('bad_plan', `${path} cannot be read: ${messageOf(error)}.`, hint);
  }
}

/** Writes a new plan into the plans folder. It never replaces another; the same plan again changes nothing. */
export async function proposePlan(
  context: Context,
  plan: { name: string; intent: string; tasks?: TaskDraft[] },
  mode?: string,
): Promise<PlanValidationView> {
  const { name } = plan;
  const { newPlanSource } = await writer();
  const path = planPath(context.repository.root, name);
  const source = newPlanSource(plan);
  assertSize(source);
  const existing = readText(path);
  // A plan of this name may have run from another file. The name would then mean two plans, so that is refused too.
  const ranFrom = storedPlan(context, name)?.context.version?.path ?? path;
  if ((existing ?? source) !== source || ranFrom !== path) {
    const hint = 'Choose another name, or change its tasks with generate_spec.';
    throw new Refusal('plan_exists', `There is already a plan named ${name}.`, hint, { plan: name });
  }
  mkdirSync(dirname(path), { recursive: true });
  if (existing === null) writeFileSync(path, source, { flag: 'wx' });
  return validatePlan(context, path, mode);
}

/** Adds a task to a plan's file, or rewrites the one of that name. */
export async function writePlanTask(
  context: Context,
  fileOrName: string,
  task: TaskDraft,
  mode?: string,
): Promise<PlanValidationView> {
  const [{ path }, { upsertTask }, { readPlan }] = await Promise.all([
    findPlan(context, fileOrName),
    writer(),
    import('../plans/locate.js'),
  ]);
  if (dirname(path) !== join(context.repository.root, PLANS_FOLDER) && readPlan(path).plan.tasks.length === 0)
    throw new Refusal('bad_plan', `${path} has no tasks, so it is no plan.`, 'Start one with propose_plan.');
  // Nothing is awaited between reading and writing, so calls made side by side lose no task.
  const source = upsertTask(sourceOf(path), task);
  assertSize(source);
  rewriteFile(path, source);
  return validatePlan(context, path, mode);
}
