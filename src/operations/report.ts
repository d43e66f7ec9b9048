import type { PlanContext } from '../../machines/plan/context.js';
import { listCommits } from '../git/history.js';
import type { Plan } from '../plans/plan.js';
import { readBlob } from '../store/blobs.js';
import type { Context } from './context.js';
import { sumCosts } from './costs.js';
import { jobSummary } from './jobs.js';
import { getPlan, storedPlan } from './plans.js';
import { load, orDamaged } from './records.js';
import { redacted } from './redacted.js';
import { specExcerpt, runSummary, tasksAndEvents } from './report-tasks.js';
import type { Damaged } from './views/parts.js';
import type { ReportView } from './views/report.js';

const MOST_OTHER_COMMITS = 50;

async function otherCommits(
  context: Context,
  { since, version, nodes }: PlanContext,
  until: string | null,
): Promise<ReportView['other_commits']> {
  if (!since || !version) return null;
  const range = { branch: version.base, since, until, limit: nodes.length + MOST_OTHER_COMMITS };
  const commits = await listCommits(context.repository, context.sender.env, range);
  if (!commits) return null;
  const own = new Set(nodes.map(({ task }) => task?.taskId));
  return commits
    .flatMap(({ commit, author, subject, tasks }) => {
      if (tasks.some((id) => own.has(id))) return [];
      return { commit, author: redacted(context, author), subject: redacted(context, subject) };
    })
    .slice(0, MOST_OTHER_COMMITS);
}

/** The plan as its latest run froze it, or as its file has it before the first. */
async function wordingOf(context: Context, stored: PlanContext | undefined, path: string): Promise<Plan> {
  if (stored?.version) return readBlob(context.repository.stateDir, 'plan', stored.version.blob).plan;
  return (await import('../plans/locate.js')).readPlan(path).plan;
}

/** All about a plan, over its runs since it was last reset. */
export async function getReport(context: Context, fileOrName: string): Promise<ReportView> {
  const view = await getPlan(context, fileOrName);
  const { plan_name } = view;
  const stored = storedPlan(context, plan_name)?.context;
  const { intro, tasks } = await wordingOf(context, stored, view.path ?? '');
  const planned = new Map(tasks.map((task) => [task.name, task]));
  const damaged: Damaged = [];
  const runs = (stored?.jobs ?? [])
    .filter((id) => id > (stored?.archived.at(-1) ?? ''))
    .flatMap((id) => orDamaged(damaged, id, () => runSummary(jobSummary(context, load(context, 'job', id)))));
  const toReport = view.tasks.map((task) => ({ view: task, plan_name, planned: planned.get(task.name) }));
  return {
    ...view,
    intro: specExcerpt(context, intro),
    runs,
    ...tasksAndEvents(context, toReport, damaged),
    other_commits: stored ? await otherCommits(context, stored, runs.at(-1)?.ended_at ?? null) : null,
    cost: sumCosts(runs.map(({ cost }) => cost)),
    damaged,
  };
}
