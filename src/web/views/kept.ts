import type { Context } from '../../operations/context.js';
import { jobSummary } from '../../operations/jobs.js';
import { landingMoves } from '../../operations/next.js';
import { load, page } from '../../operations/records.js';
import { taskSummary } from '../../operations/tasks.js';
import type { JobSummary } from '../../operations/views/job.js';
import type { TaskSummary } from '../../operations/views/task.js';
import { StateIndex, type IndexLine } from '../../store/state-index.js';

/** A lone task, or a plan's latest job with the moves that land the plan. */
export type Kept = TaskSummary | JobSummary;

/** Work that passed and waits for a person's `land`. A plan is one entry, however many tasks its branch holds. */
export function keptWork(context: Context, limit: number): ReturnType<typeof page<Kept>> {
  const inPlans = new Set<string | undefined>();
  function* unseen(): Generator<IndexLine> {
    for (const entry of new StateIndex(context.repository.stateDir, 'task').newest({ states: ['done.kept'] }))
      if (!inPlans.has(entry.id)) yield entry;
  }
  function read(id: string): Kept | null {
    const task = load(context, 'task', id);
    const name = task.snapshot.context.plan?.name;
    const plan = name === undefined ? null : load(context, 'plan', name).snapshot.context;
    if (!plan) return taskSummary(context, task);
    // A reset or an edit has taken it out of its plan.
    if (!plan.nodes.some((node) => node.task?.taskId === id)) return null;
    for (const node of plan.nodes) inPlans.add(node.task?.taskId);
    const job = jobSummary(context, load(context, 'job', plan.jobs.at(-1) ?? ''));
    return job.exit_code === null ? null : { ...job, next: landingMoves(plan) };
  }
  return page(unseen(), read, limit);
}
