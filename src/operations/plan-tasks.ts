import type { Outcome, PlanTaskOutcome } from '../../machines/outcome.js';
import type { Account } from '../../machines/plan/context.js';
import { NO_DELIVERY, type CriterionResult } from '../../machines/schemas.js';
import { standing, type Snapshot } from '../../machines/step.js';
import { taskOutcome } from '../../machines/task/outcome.js';
import type { Document } from '../store/documents.js';
import { isoTime } from './amounts.js';
import type { Context } from './context.js';
import { costOfSpend, costOfUsage } from './costs.js';
import { load, orDamaged } from './records.js';
import { redacted } from './redacted.js';
import type { PlanTaskView } from './views/job.js';
import type { Damaged } from './views/parts.js';

/** From its first transition to its last, or to now while it is open. */
export function durationOf({ history, snapshot }: Document<'job'>): number | null {
  const start = history[0]?.at;
  return start === undefined ? null : (snapshot.context.outcome ? (history.at(-1)?.at ?? start) : Date.now()) - start;
}

export const durationOfRuns = (context: Context, jobs: string[]): number =>
  jobs.reduce((sum, id) => sum + (durationOf(load(context, 'job', id)) ?? 0), 0);

/** When a task that waits out a usage limit goes on. */
export function waitingUntil({ value, context: { run } }: Snapshot<'task'>): string | null {
  return value === 'waiting' && run.waiting ? isoTime(run.waiting.until) : null;
}

/** `undone` are the results from its plan's end, which replace the task's own. */
export function criteriaOf(
  context: Context,
  outcome: Outcome | null,
  undone: CriterionResult[] = [],
): Outcome['criteria'] {
  const criteria = (outcome?.criteria ?? []).map((each) => ({ ...each, ...undone.find(({ id }) => id === each.id) }));
  return criteria.map(({ text, failures, ...criterion }) => ({
    ...criterion,
    text: redacted(context, text),
    failures: failures.map(({ hint, output }) => ({ hint: redacted(context, hint), output })),
  }));
}

type Facts = Pick<PlanTaskView, 'state' | 'attempts' | 'duration_ms' | 'cost' | 'halt' | 'delivery' | 'criteria'>;

const NOT_RUN: Facts = {
  state: null,
  attempts: 0,
  duration_ms: null,
  cost: null,
  halt: null,
  delivery: NO_DELIVERY,
  criteria: [],
};

function factsOf(context: Context, { taskId, jobId, undone }: PlanTaskOutcome, live: boolean): Facts {
  if (!taskId || !jobId) return NOT_RUN;
  const job = load(context, 'job', jobId);
  const task = live || !job.snapshot.context.outcome ? standing(load(context, 'task', taskId).snapshot) : null;
  const outcome = task ? taskOutcome(task) : job.snapshot.context.outcome;
  // Like its attempts and its cost, a live task's time is that of all its runs.
  const earlier = task?.context.identity.jobs.filter((id) => id !== jobId) ?? [];
  return {
    state: task?.state ?? null,
    attempts: outcome?.attempts ?? null,
    duration_ms: (durationOf(job) ?? 0) + durationOfRuns(context, earlier),
    cost: task ? costOfUsage(task.context.ledger.usage) : costOfSpend(job.snapshot.context.spend),
    halt: outcome?.halt ?? null,
    delivery: outcome?.delivery ?? NO_DELIVERY,
    criteria: criteriaOf(context, outcome, undone),
  };
}

/** A plan's tasks: as they stand now if `live`, otherwise as their jobs ended. */
export function planTaskViews(
  context: Context,
  tasks: PlanTaskOutcome[],
  accounts: Account[],
  live: boolean,
): PlanTaskView[] {
  const accountOf = new Map(accounts.map((account) => [account.task, account]));
  return tasks.map((task) => {
    const damaged: Damaged = [];
    const [facts = { ...NOT_RUN, attempts: null }] = orDamaged(damaged, task.name, () => factsOf(context, task, live));
    const account = accountOf.get(task.name);
    return {
      name: task.name,
      task_id: task.taskId,
      job_id: task.jobId,
      status: task.status,
      ...facts,
      blocked_by: task.blockedBy,
      recorded: account
        ? {
            status: account.status,
            who: redacted(context, account.who),
            notes: account.notes && redacted(context, account.notes),
            at: isoTime(account.at),
            judged: false,
          }
        : null,
      ...(damaged[0] && { damaged: damaged[0].message }),
    };
  });
}
