import { EXIT_CODES, type Outcome } from '../outcome.js';
import type { TaskReport } from '../plan/context.js';
import { TASK_STATUSES, type JobStatus, type TaskStatus } from '../schemas.js';
import { hasTag, statesTagged, type Standing } from '../states.js';
import type { Tag } from '../tags.js';
import { taskMachine } from './chart.js';
import { currentJob, lastJudgement, type TaskContext } from './context.js';
import { describeReview, pendingReviews } from './rules/reviews.js';

export const taskIs = (state: string, tag: Tag): boolean => hasTag(taskMachine, state, tag);

/** The states with one of the tags, as prefixes for a search of the index. */
export const taskStatesTagged = (...tags: Tag[]): string[] => statesTagged(taskMachine, ...tags);

export function taskStatus(state: string): TaskStatus {
  return TASK_STATUSES.find((status) => status !== 'in_progress' && taskIs(state, status)) ?? 'in_progress';
}

const isSatisfied = (state: string): boolean => state === 'done.already_satisfied';

function isLanded({ state, context: { version, delivery } }: Standing<TaskContext>): boolean {
  return (
    state === 'done.merged' || (isSatisfied(state) && (delivery.landing?.onBase ?? version.target === version.base))
  );
}

function jobStatus(task: Standing<TaskContext>): JobStatus {
  if (isLanded(task)) return 'completed';
  const byStatus = {
    pending: taskIs(task.state, 'resting') ? 'cancelled' : 'queued',
    in_progress: 'running',
    blocked: 'failed',
    errored: 'failed',
    completed: 'unmerged',
    unmerged: 'unmerged',
  } as const;
  return byStatus[taskStatus(task.state)];
}

function criteriaOutcomes(task: TaskContext): Outcome['criteria'] {
  const signed = task.work.verified !== null && pendingReviews(task).length === 0;
  return task.version.criteria.map(({ id, text, manual }) => {
    const result = lastJudgement(task)?.criteria.find((criterion) => criterion.id === id);
    return {
      id,
      text,
      passed: manual && result?.passed !== false ? signed || null : (result?.passed ?? null),
      passed_at_preflight: task.run.preflight.some((criterion) => criterion.id === id && criterion.passed === true),
      failures: result?.failures ?? [],
    };
  });
}

export function taskOutcome(task: Standing<TaskContext>): Outcome {
  const { state, context } = task;
  const {
    version,
    work,
    delivery: { landing, bounce, url },
  } = context;
  const status = jobStatus(task);
  const delivered = status === 'completed' || status === 'unmerged';
  const where = landing ?? (isSatisfied(state) ? { branch: version.target, commit: work.start } : work.saved);
  return {
    status,
    exitCode: EXIT_CODES[status],
    attempts: context.ledger.attempts,
    halt: status === 'failed' ? context.run.halt : null,
    delivery: {
      landed: isLanded(task),
      // The innermost state is named for the outcome.
      outcome: delivered ? (state.split('.').at(-1) ?? null) : null,
      branch: where?.branch ?? null,
      commit: where?.commit ?? null,
      base: version.base,
      url,
      detail: taskIs(state, 'bounced') ? (bounce?.detail ?? null) : null,
      pending_review: pendingReviews(context).map(describeReview),
    },
    criteria: criteriaOutcomes(context),
    tasks: [],
  };
}

export function taskReport(task: Standing<TaskContext>): TaskReport {
  const { state, context } = task;
  const busy = !taskIs(state, 'resting');
  const status = taskStatus(state);
  return {
    taskId: context.identity.id,
    jobId: currentJob(context),
    status,
    busy,
    escalated: taskIs(state, 'escalated'),
    landed: isLanded(task),
    pendingReview: status === 'completed' ? pendingReviews(context).map(describeReview) : [],
    redUnder: busy ? [] : context.memory.redUnder,
  };
}
