import { isFinal, jobMoves, subjectOutcome, type JobSubject } from '../../machines/job/next.js';
import { isLost } from '../../machines/lost-records.js';
import type { Outcome } from '../../machines/outcome.js';
import { NO_DELIVERY, type JobStatus, type Usage } from '../../machines/schemas.js';
import { stateName } from '../../machines/states.js';
import type { Document } from '../store/documents.js';
import { StateIndex } from '../store/state-index.js';
import { isoTime } from './amounts.js';
import type { Context } from './context.js';
import { costOfSpend } from './costs.js';
import { recordsOf } from './next.js';
import { criteriaOf, durationOf, planTaskViews, waitingUntil } from './plan-tasks.js';
import { queuedPlanAfterRun } from './queue-plans.js';
import { find, load, orDamaged, page, type Paging } from './records.js';
import { redacted } from './redacted.js';
import type { JobListView, JobSummary, JobView } from './views/job.js';

type Job = Document<'job'>;

function subjectOf(context: Context, { snapshot: { context: job } }: Job): JobSubject {
  return { kind: job.kind, snapshot: load(context, job.kind, job.subject).snapshot } as JobSubject;
}

function outcomeOf(context: Context, job: Job): Outcome {
  return job.snapshot.context.outcome ?? subjectOutcome(subjectOf(context, job));
}

export function jobSummary(context: Context, document: Job): JobSummary {
  const { value, context: job } = document.snapshot;
  const subject = isFinal(job) ? null : subjectOf(context, document);
  const outcome = job.outcome ?? (subject && subjectOutcome(subject));
  const open = job.outcome ? null : subject;
  const [first, last] = [document.history[0], document.history.at(-1)];
  return {
    job_id: job.id,
    kind: job.kind,
    status: stateName(value) as JobStatus,
    exit_code: job.outcome?.exitCode ?? null,
    title: redacted(context, job.title),
    task_id: job.kind === 'task' ? job.subject : null,
    plan_name: job.kind === 'plan' ? job.subject : null,
    queue_name: job.kind === 'queue' ? job.subject : null,
    state: open && stateName(open.snapshot.value),
    attempts: outcome?.attempts ?? null,
    parent_job_id: job.parentId,
    resumed_by: job.resumedBy,
    waiting_until: open?.kind === 'task' ? waitingUntil(open.snapshot) : null,
    created_at: first ? isoTime(first.at) : null,
    ended_at: job.outcome && last ? isoTime(last.at) : null,
    duration_ms: durationOf(document),
    halt: outcome?.halt ?? null,
    delivery: outcome?.delivery ?? NO_DELIVERY,
    criteria: criteriaOf(context, outcome),
    usage: job.usage,
    cost: costOfSpend(job.spend),
    next: jobMoves(job, subject, recordsOf(context)),
  };
}

/** The ids of the jobs that may have run inside a job, newest first. They are found through its tasks, not by a search. */
function candidateChildren(context: Context, parent: Job): string[] {
  const { tasks, plans } = outcomeOf(context, parent);
  if (plans)
    return plans
      .flatMap(({ turn }) => turn?.jobId ?? [])
      .sort()
      .reverse();
  return tasks
    .flatMap(({ taskId, jobId }) => {
      if (!taskId || !jobId) return [];
      const [jobs = [jobId]] = orDamaged(
        [],
        taskId,
        () => load(context, 'task', taskId).snapshot.context.identity.jobs,
      );
      return jobs.filter((id) => id > parent.snapshot.context.id && id <= jobId);
    })
    .sort()
    .reverse();
}

/** The calls of a job and of all that ran inside it. */
function usageOf(context: Context, job: Job): Usage[] {
  const { id, kind, usage } = job.snapshot.context;
  if (kind === 'task') return usage;
  return candidateChildren(context, job)
    .reverse()
    .flatMap((child) => orDamaged([], child, () => load(context, 'job', child)))
    .flatMap((child) => (child.snapshot.context.parentId === id ? usageOf(context, child) : []));
}

export function jobView(context: Context, document: Job): JobView {
  const summary = jobSummary(context, document);
  const { id, kind, subject } = document.snapshot.context;
  if (kind === 'task' || isLost(document.snapshot.context.outcome)) return summary;
  const usage = usageOf(context, document);
  const { tasks, plans } = outcomeOf(context, document);
  if (plans) return { ...summary, usage, plans: plans.map((entry) => queuedPlanAfterRun(context, entry)) };
  const plan = load(context, 'plan', subject).snapshot.context;
  return { ...summary, usage, tasks: planTaskViews(context, tasks, plan.accounts, plan.jobs.at(-1) === id) };
}

export function getJob(context: Context, id: string): JobView {
  return jobView(context, find(context, 'job', id));
}

export function listJobs(
  context: Context,
  { status, parent, limit, cursor }: Paging & { status?: JobStatus; parent?: string } = {},
): JobListView {
  const parentJob = parent ? find(context, 'job', parent) : null;
  const entries = parentJob
    ? candidateChildren(context, parentJob).flatMap((id) => (cursor && id >= cursor ? [] : { id }))
    : new StateIndex(context.repository.stateDir, 'job').newest({ states: [status ?? ''], before: cursor });
  const read = (id: string): JobSummary | null => {
    const job = load(context, 'job', id);
    if (parentJob && job.snapshot.context.parentId !== parentJob.snapshot.context.id) return null;
    return status && job.snapshot.value !== status ? null : jobSummary(context, job);
  };
  const { items, ...rest } = page(entries, read, limit);
  return { jobs: items, ...rest };
}
