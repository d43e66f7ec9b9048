// What needs someone. The chart's tags say which states those are.
import { landingMoves } from '../../machines/plan/next.js';
import { hasTask } from '../../machines/plan/rules.js';
import type { Tag } from '../../machines/tags.js';
import { taskStatesTagged } from '../../machines/task/outcome.js';
import { StateIndex, type IndexLine } from '../store/state-index.js';
import type { Context } from './context.js';
import { jobSummary } from './jobs.js';
import { load, page } from './records.js';
import { listTasks, taskSummary } from './tasks.js';
import type { JobSummary } from './views/job.js';
import type { TaskListView, TaskSummary } from './views/task.js';

const MOST_DECISIONS = 100;

/** `stopped`: something went wrong. `kept`: the work passed, and waits to be landed. */
export type Need = Extract<Tag, 'stopped' | 'kept'>;

/** The newest tasks that need someone for one of these reasons. */
export function listNeeding(context: Context, needs: Need[], limit: number): TaskListView {
  return listTasks(context, { states: taskStatesTagged(...needs), limit });
}

/** The escalations, and then the newest delivered work that nobody has reviewed. */
export function listDecisions(context: Context): Omit<TaskListView, 'next_cursor'> {
  const lists = (['escalated', 'reviewable'] as const).map((tag) =>
    listTasks(context, { states: taskStatesTagged(tag), limit: MOST_DECISIONS }),
  );
  return {
    tasks: lists.flatMap(({ tasks }) => tasks).filter(({ next }) => next.some(({ action }) => action === 'authorize')),
    damaged: lists.flatMap(({ damaged }) => damaged),
  };
}

/** A lone task, or a plan's latest job with the moves that land the plan. */
export type Kept = TaskSummary | JobSummary;

/** Work that passed and waits for a person's `land`. A plan is one entry, however many tasks its branch holds. */
export function keptWork(context: Context, limit: number): ReturnType<typeof page<Kept>> {
  const inPlans = new Set<string | undefined>();
  function* unseen(): Generator<IndexLine> {
    for (const entry of new StateIndex(context.repository.stateDir, 'task').newest({
      states: taskStatesTagged('kept'),
    }))
      if (!inPlans.has(entry.id)) yield entry;
  }
  function read(id: string): Kept | null {
    const task = load(context, 'task', id);
    const name = task.snapshot.context.identity.plan?.name;
    const plan = name === undefined ? null : load(context, 'plan', name).snapshot.context;
    if (!plan) return taskSummary(context, task);
    // The task is no longer part of its plan, after a reset or an edit.
    if (!hasTask(plan, id)) return null;
    for (const node of plan.nodes) inPlans.add(node.task?.taskId);
    const job = jobSummary(context, load(context, 'job', plan.jobs.at(-1) ?? ''));
    return job.exit_code === null ? null : { ...job, next: landingMoves(plan) };
  }
  return page(unseen(), read, limit);
}
