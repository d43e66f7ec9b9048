import { relative } from 'node:path';
import { runPlanMove } from '../../machines/moves.js';
import type { PlanTaskOutcome } from '../../machines/outcome.js';
import { planMoves } from '../../machines/plan/next.js';
import { planOutcome, planStatus } from '../../machines/plan/outcome.js';
import { nodeStatus } from '../../machines/plan/schedule.js';
import { NO_DELIVERY } from '../../machines/schemas.js';
import { stateName } from '../../machines/states.js';
import { standing, type Snapshot } from '../../machines/step.js';
import type { Protocol } from '../config/protocol.js';
import type { PlanFile } from '../plans/folder.js';
import { isSafeName } from '../plans/names.js';
import type { ParsedPlan } from '../plans/plan.js';
import { listNames, readDocument } from '../store/documents.js';
import { Refusal } from '../system/errors.js';
import { tally } from './amounts.js';
import type { Context } from './context.js';
import { costOfSpend } from './costs.js';
import { knownPlans, plansCalled, shortName, type KnownPlan } from './known-plans.js';
import { recordsOf } from './next.js';
import { planTaskViews } from './plan-tasks.js';
import { load, orDamaged } from './records.js';
import { redacted } from './redacted.js';
import type { Damaged } from './views/parts.js';
import type { PlanListView, PlanSummary, PlanValidationView, PlanView } from './views/plan.js';

// The Markdown parser is loaded only when a file must be found or read.
const planFiles = (): Promise<typeof import('../plans/locate.js')> => import('../plans/locate.js');

export function storedPlan({ repository }: Context, name: string): Snapshot<'plan'> | null {
  return isSafeName(name) ? (readDocument(repository.stateDir, 'plan', name)?.snapshot ?? null) : null;
}

/** The one plan that answers to a name, if any does. */
async function planCalled(context: Context, given: string): Promise<KnownPlan | undefined> {
  const isStored = listNames(context.repository.stateDir, 'plan').includes(given);
  const plans = await knownPlans(context, { like: isStored ? given : '' });
  const called = plansCalled(plans, given);
  if (called.length <= 1) return called[0];
  const choices = called
    .map((plan) => `${shortName(plans, plan)} (${plan.place})`)
    .sort()
    .join(', ');
  throw new Refusal(
    'ambiguous_plan',
    `"${given}" could mean any of these plans: ${choices}.`,
    'Give one of those names or paths.',
  );
}

/** Finds a plan by its name or its file. The name that comes back is the one that its state is kept under. */
export async function findPlan(context: Context, fileOrName: string): Promise<KnownPlan> {
  const named = isSafeName(fileOrName) && (await planCalled(context, fileOrName));
  if (named) return named;
  let file: PlanFile;
  try {
    file = (await planFiles()).locatePlan(context.repository.root, context.cwd, fileOrName);
  } catch (error) {
    const plan = error instanceof Refusal && (await planCalled(context, fileOrName));
    if (!plan) throw error;
    return plan;
  }
  const plan = (await knownPlans(context, { file: file.path })).find(({ path }) => path === file.path);
  if (!plan) throw new Error(`${file.path} was given no name.`);
  return plan;
}

/** Like `findPlan`, for a caller that needs no file: it also finds a stored plan that has never run. */
export async function findPlanName(context: Context, fileOrName: string): Promise<string> {
  if (!storedPlan(context, fileOrName)) return (await findPlan(context, fileOrName)).name;
  return (await planCalled(context, fileOrName))?.name ?? fileOrName;
}

export function summaryOf(
  context: Context,
  name: string,
  path: string | null,
  plan: Snapshot<'plan'> | null,
): PlanSummary {
  const version = plan?.context.version;
  return {
    plan_name: name,
    title: version ? redacted(context, version.title) : null,
    path: path ?? version?.path ?? null,
    state: plan ? stateName(plan.value) : 'new',
    status: plan && version ? planStatus(stateName(plan.value)) : null,
    job_id: plan?.context.jobs.at(-1) ?? null,
    counts: tally(plan?.context.nodes.map(nodeStatus) ?? []),
  };
}

/** The plans that have state, and unless `withStateOnly`, those in the plans folder or a queue that have never run. */
export async function listPlans(context: Context, { withStateOnly = false } = {}): Promise<PlanListView> {
  const { stateDir } = context.repository;
  const files = withStateOnly ? [] : await knownPlans(context);
  const paths = new Map(files.map(({ name, path }) => [name, path]));
  const damaged: Damaged = [];
  const plans = [...new Set([...listNames(stateDir, 'plan'), ...paths.keys()])]
    .sort()
    .flatMap((name) =>
      orDamaged(damaged, name, () => summaryOf(context, name, paths.get(name) ?? null, storedPlan(context, name))),
    );
  return { plans, damaged };
}

async function neverRun(
  context: Context,
  { name, path }: PlanFile,
  stored: Snapshot<'plan'> | null,
): Promise<PlanView> {
  const { plan } = (await planFiles()).readPlan(path);
  const tasks = plan.tasks.map((task): PlanTaskOutcome => ({
    name: task.name,
    taskId: null,
    jobId: null,
    status: 'pending',
    blockedBy: task.dependsOn ?? [],
  }));
  return {
    ...summaryOf(context, name, path, stored),
    title: redacted(context, plan.title),
    counts: tally(tasks.map(({ status }) => status)),
    halt: null,
    delivery: NO_DELIVERY,
    cost: null,
    tasks: planTaskViews(context, tasks, stored?.context.accounts ?? [], true),
    next: [runPlanMove(name, path, 'It has never run.')],
  };
}

/** A plan as it stands now, with the tasks of its latest run. */
export async function getPlan(context: Context, fileOrName: string): Promise<PlanView> {
  // A damaged record must be reported as such, and not as a plan that is not there.
  storedPlan(context, fileOrName);
  const file = await findPlan(context, fileOrName);
  const plan = storedPlan(context, file.name);
  if (!plan?.context.version) return neverRun(context, file, plan);
  const summary = summaryOf(context, file.name, file.path, plan);
  const { halt, delivery, tasks } = planOutcome(standing(plan));
  return {
    ...summary,
    halt,
    delivery,
    cost: summary.job_id ? costOfSpend(load(context, 'job', summary.job_id).snapshot.context.spend) : null,
    tasks: planTaskViews(context, tasks, plan.context.accounts, true),
    next: planMoves(plan, recordsOf(context)),
  };
}

/** The protocol, or null for a repository that has none yet. */
export async function protocolIfAny(root: string, mode?: string): Promise<Protocol | null> {
  try {
    return (await import('../config/load.js')).loadProtocol(root, mode);
  } catch (error) {
    if (error instanceof Refusal && error.code === 'no_protocol') return null;
    throw error;
  }
}

export function validationOf(
  context: Context,
  { name, path }: PlanFile,
  { plan, problems }: ParsedPlan,
): Omit<PlanValidationView, 'next'> {
  const file = relative(context.cwd, path);
  return {
    plan_name: name,
    path,
    valid: problems.every(({ severity }) => severity !== 'error'),
    task_count: plan.tasks.length,
    problems: problems.map((problem) => ({ ...problem, file, message: redacted(context, problem.message) })),
  };
}

/** Finds all of a plan's problems and changes nothing. */
export async function validatePlan(context: Context, fileOrName: string, mode?: string): Promise<PlanValidationView> {
  const file = await findPlan(context, fileOrName);
  const protocol = await protocolIfAny(context.repository.root, mode);
  const view = validationOf(context, file, (await planFiles()).readPlan(file.path, protocol ?? undefined));
  return { ...view, next: view.valid ? [runPlanMove(file.name, file.path, 'The plan can run.')] : [] };
}
