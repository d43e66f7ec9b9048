import type { PlanTaskOutcome } from '../../machines/outcome.js';
import { planOutcome } from '../../machines/plan/outcome.js';
import { isRunning } from '../../machines/queue/rules.js';
import type { TaskStatus } from '../../machines/schemas.js';
import { standing } from '../../machines/step.js';
import { tally } from './amounts.js';
import type { Context } from './context.js';
import { costOfSpend } from './costs.js';
import { jobSummary } from './jobs.js';
import { durationOf, planTaskViews } from './plan-tasks.js';
import { load } from './records.js';
import type { JobSummary, PlanTaskView } from './views/job.js';

export interface PlanProgress {
  plan_name: string;
  counts: Record<string, number>;
  total: number;
  /** Those that fit, in the plan's order. */
  tasks: PlanTaskView[];
}

export type JobProgress = Pick<JobSummary, 'state' | 'attempts' | 'waiting_until' | 'duration_ms' | 'cost'> & {
  plans: PlanProgress[];
};

/** When not all tasks fit on the screen, they are chosen in this order. */
const BY_INTEREST: TaskStatus[] = ['in_progress', 'blocked', 'errored', 'unmerged', 'pending', 'completed'];
/** The rows that a plan takes besides its tasks: a blank line, the progress bar and the column titles. */
const HEAD_ROWS = 3;

function planProgress(context: Context, plan_name: string, rows: number): PlanProgress {
  const { tasks } = planOutcome(standing(load(context, 'plan', plan_name).snapshot));
  const having = (status: TaskStatus): PlanTaskOutcome[] => tasks.filter((task) => task.status === status);
  const chosen = new Set(BY_INTEREST.flatMap(having).slice(0, rows));
  return {
    plan_name,
    counts: tally(tasks.map(({ status }) => status)),
    total: tasks.length,
    tasks: planTaskViews(
      context,
      tasks.filter((task) => chosen.has(task)),
      [],
      true,
    ),
  };
}

/** How an open job stands, to fit so many rows. Only the records of the tasks that are shown are read. */
export function progressOf(context: Context, jobId: string, rows: number): JobProgress {
  const job = load(context, 'job', jobId);
  const { kind, subject, spend } = job.snapshot.context;
  if (kind === 'task') {
    const summary = jobSummary(context, job);
    return { ...summary, state: summary.state ?? summary.status, plans: [] };
  }
  const running =
    kind === 'plan'
      ? [subject]
      : load(context, 'queue', subject)
          .snapshot.context.entries.filter(isRunning)
          .map(({ plan }) => plan);
  const names = running.slice(0, Math.floor(rows / HEAD_ROWS));
  return {
    state: `${kind} ${subject}`,
    attempts: null,
    waiting_until: null,
    duration_ms: durationOf(job),
    cost: costOfSpend(spend),
    plans: names.map((name) => planProgress(context, name, Math.floor(rows / names.length) - HEAD_ROWS)),
  };
}
