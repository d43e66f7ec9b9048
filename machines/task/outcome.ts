import type { PlanContext, TaskReport } from '../plan/context.js';
import { unsignedReviews } from '../plan/rules.js';
import { blockersIn, nodeStatus } from '../plan/schedule.js';
import type { QueueEntry } from '../queue/context.js';
import type { Halt, JobStatus, TaskStatus } from '../schemas.js';
import { currentJob, type TaskContext } from './context.js';

/** A machine as it stands. `state` is dotted, as in `halted.blocker`. */
export interface Standing<Context> {
  state: string;
  context: Context;
}

export interface Delivery {
  /** True only for work on the base branch. */
  landed: boolean;
  outcome: string | null;
  branch: string | null;
  commit: string | null;
  base: string | null;
  url: string | null;
  /** Why it did not land. */
  detail: string | null;
  pending_review: string[];
}

export const NO_DELIVERY: Delivery = {
  landed: false,
  outcome: null,
  branch: null,
  commit: null,
  base: null,
  url: null,
  detail: null,
  pending_review: [],
};

export interface CriterionOutcome {
  id: string;
  text: string;
  passed: boolean | null;
  passed_at_preflight: boolean;
  failures: { hint: string; output: string }[];
}

export interface PlanTaskOutcome {
  name: string;
  taskId: string | null;
  jobId: string | null;
  status: TaskStatus;
  blockedBy: string[];
}

/** How a run stands. A job keeps the one that it ended with. */
export interface Outcome {
  status: JobStatus;
  exitCode: number | null;
  attempts: number | null;
  halt: Halt | null;
  delivery: Delivery;
  criteria: CriterionOutcome[];
  tasks: PlanTaskOutcome[];
  /** A queue's plans. */
  plans?: QueueEntry[];
}

const EXIT_CODES = { queued: null, running: null, completed: 0, failed: 1, unmerged: 2, cancelled: 130 } as const;
const PLAN_FAILED = 5;

export const planExitCode = (status: JobStatus): number | null =>
  status === 'failed' ? PLAN_FAILED : EXIT_CODES[status];

export function taskStatus(state: string): TaskStatus {
  if (state === 'pending' || state === 'cancelled' || state === 'abandoned') return 'pending';
  if (state === 'halted.blocker' || state === 'halted.escalate') return 'blocked';
  if (state.startsWith('halted.')) return 'errored';
  if (state === 'done.no_changes' || state.startsWith('unmerged.')) return 'unmerged';
  return state.startsWith('done.') ? 'completed' : 'in_progress';
}

function isLanded({ state, context: { version, landing } }: Standing<TaskContext>): boolean {
  const satisfied = state === 'done.already_satisfied' && (landing?.onBase ?? version.target === version.base);
  return state === 'done.merged' || satisfied;
}

function jobStatus(task: Standing<TaskContext>): JobStatus {
  if (task.state === 'cancelled' || task.state === 'abandoned') return 'cancelled';
  if (isLanded(task)) return 'completed';
  const byStatus = {
    pending: 'queued',
    in_progress: 'running',
    blocked: 'failed',
    errored: 'failed',
    completed: 'unmerged',
    unmerged: 'unmerged',
  } as const;
  return byStatus[taskStatus(task.state)];
}

export function taskOutcome(task: Standing<TaskContext>): Outcome {
  const { state, context } = task;
  const { version, landing, work, judgement, preflight } = context;
  const [group, leaf = null] = state.split('.');
  const status = jobStatus(task);
  const satisfied = state === 'done.already_satisfied';
  return {
    status,
    exitCode: EXIT_CODES[status],
    attempts: context.attempts,
    halt: group === 'halted' ? context.halt : null,
    delivery: {
      landed: isLanded(task),
      outcome: group === 'done' || group === 'unmerged' ? leaf : null,
      branch: landing?.branch ?? (satisfied ? version.target : (work?.branch ?? null)),
      commit: landing?.commit ?? (satisfied ? context.start : (work?.commit ?? null)),
      base: version.base,
      url: context.url,
      detail: group === 'unmerged' ? (context.bounce?.detail ?? null) : null,
      pending_review: context.pendingReview,
    },
    criteria: version.criteria.map(({ id, text, manual }) => {
      const result = judgement?.criteria.find((criterion) => criterion.id === id);
      const signed = context.verified !== null && context.pendingReview.length === 0;
      return {
        id,
        text,
        passed: manual && result?.passed !== false ? signed || null : (result?.passed ?? null),
        passed_at_preflight: preflight.some((criterion) => criterion.id === id && criterion.passed === true),
        failures: result?.failures ?? [],
      };
    }),
    tasks: [],
  };
}

export function taskReport(task: Standing<TaskContext>): TaskReport {
  const { state, context } = task;
  const busy = EXIT_CODES[jobStatus(task)] === null;
  const status = taskStatus(state);
  const facts = { status, busy, landed: isLanded(task), redUnder: busy ? [] : context.redUnder };
  const pendingReview = status === 'completed' ? context.pendingReview : [];
  // The steps of a run are of no concern to the plan, which is then saved less often.
  return { taskId: context.id, jobId: currentJob(context), state: busy ? status : state, ...facts, pendingReview };
}

const PLAN_STATUSES: Record<string, JobStatus> = {
  completed: 'completed',
  stopped: 'failed',
  unmerged: 'unmerged',
  cancelled: 'cancelled',
};

export const planStatus = (state: string): JobStatus => PLAN_STATUSES[state] ?? 'running';

export function planOutcome({ state, context }: Standing<PlanContext>): Outcome {
  const { version, nodes, delivery, bounce } = context;
  const status = planStatus(state);
  const holdsWork = status === 'running' || nodes.some(({ task }) => task?.status === 'completed');
  const blockedBy = blockersIn(nodes);
  const landed = status === 'completed';
  return {
    status,
    exitCode: planExitCode(status),
    attempts: null,
    halt: context.halt,
    delivery: {
      landed,
      outcome: landed
        ? 'merged'
        : (bounce?.outcome ?? (delivery?.outcome === 'merged' ? null : delivery?.outcome) ?? null),
      branch: (landed ? version?.base : holdsWork ? version?.target : null) ?? null,
      commit: delivery?.commit ?? null,
      base: version?.base ?? null,
      url: delivery?.url ?? null,
      detail: bounce?.detail ?? null,
      pending_review: unsignedReviews(context),
    },
    criteria: [],
    tasks: nodes.map((node) => ({
      name: node.name,
      taskId: node.task?.taskId ?? null,
      jobId: node.task?.jobId ?? null,
      status: nodeStatus(node),
      blockedBy: blockedBy(node),
    })),
  };
}
