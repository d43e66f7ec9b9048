import { isLost } from '../../machines/lost-records.js';
import { queueOutcome } from '../../machines/queue/outcome.js';
import type { JobStatus, Usage } from '../../machines/schemas.js';
import { standing, stateName } from '../../machines/step.js';
import { planOutcome, taskOutcome, type Outcome } from '../../machines/task/outcome.js';
import type { Document } from '../store/documents.js';
import { StateIndex } from '../store/state-index.js';
import type { Context } from './context.js';
import { followJob, planMoves, taskMoves, whileOpen } from './next.js';
import { criteriaOf, durationOf, planTaskViews } from './plan-tasks.js';
import { planAsItEnded, queueMoves } from './queue-plans.js';
import { find, load, orDamaged, page, type Paging } from './records.js';
import { costOfSpend, isoTime, NO_DELIVERY, redacted } from './redacted.js';
import type { JobListView, JobSummary, JobView } from './views/job.js';
import type { Move } from './views/parts.js';

type Job = Document<'job'>;

/** How a job's task, plan or queue stands now. */
interface Subject {
  state: string;
  latestJob: string | undefined;
  waitingUntil: number | null;
  outcome: () => Outcome;
  moves: () => Move[];
}

function subjectOf(context: Context, { snapshot: { context: job } }: Job): Subject {
  if (job.kind === 'task') {
    const { snapshot } = load(context, 'task', job.subject);
    const state = stateName(snapshot.value);
    return {
      state,
      latestJob: snapshot.context.jobs.at(-1),
      waitingUntil: state === 'waiting' ? (snapshot.context.waiting?.until ?? null) : null,
      outcome: () => taskOutcome(standing(snapshot)),
      moves: () => taskMoves(snapshot),
    };
  }
  if (job.kind === 'queue') {
    const { snapshot } = load(context, 'queue', job.subject);
    return {
      state: stateName(snapshot.value),
      latestJob: snapshot.context.jobs.at(-1),
      waitingUntil: null,
      outcome: () => queueOutcome(standing(snapshot)),
      moves: () => queueMoves(context, snapshot),
    };
  }
  const { snapshot } = load(context, 'plan', job.subject);
  return {
    state: stateName(snapshot.value),
    latestJob: snapshot.context.jobs.at(-1),
    waitingUntil: null,
    outcome: () => planOutcome(standing(snapshot)),
    moves: () => planMoves(context, snapshot),
  };
}

function outcomeOf(context: Context, job: Job): Outcome {
  return job.snapshot.context.outcome ?? subjectOf(context, job).outcome();
}

function movesOf({ snapshot: { context: job } }: Job, subject: Subject | null): Move[] {
  if (!job.outcome) {
    // Its subject's record may be written a moment before its own.
    const moves = subject?.moves() ?? [];
    return moves.some(({ action }) => action === 'wait') ? moves : whileOpen(job.id);
  }
  const newer = subject && subject.latestJob !== job.id ? subject.latestJob : job.resumedBy;
  return newer ? [followJob(newer)] : (subject?.moves() ?? []);
}

export function jobSummary(context: Context, document: Job): JobSummary {
  const { value, context: job } = document.snapshot;
  // Nothing follows from landed work or from a lost record, and nothing about either can change.
  const isFinal = value === 'completed' || isLost(job.outcome);
  const subject = isFinal ? null : subjectOf(context, document);
  const outcome = job.outcome ?? subject?.outcome() ?? null;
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
    state: open?.state ?? null,
    attempts: outcome?.attempts ?? null,
    parent_job_id: job.parentId,
    resumed_by: job.resumedBy,
    waiting_until: open?.waitingUntil ? isoTime(open.waitingUntil) : null,
    created_at: first ? isoTime(first.at) : null,
    ended_at: job.outcome && last ? isoTime(last.at) : null,
    duration_ms: durationOf(document),
    halt: outcome?.halt ?? null,
    delivery: outcome?.delivery ?? NO_DELIVERY,
    criteria: criteriaOf(context, outcome),
    usage: job.usage,
    cost: costOfSpend(job.spend),
    next: movesOf(document, subject),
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
      const [jobs = [jobId]] = orDamaged([], taskId, () => load(context, 'task', taskId).snapshot.context.jobs);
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
  if (plans) return { ...summary, usage, plans: plans.map((entry) => planAsItEnded(context, entry)) };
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
