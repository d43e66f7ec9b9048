import type { QueueEntry } from '../../machines/queue/context.js';
import { tally } from './amounts.js';
import type { Context } from './context.js';
import { storedPlan, summaryOf } from './plans.js';
import { load, orDamaged } from './records.js';
import { redacted } from './redacted.js';
import type { QueuedPlan } from './views/job.js';

const problemOf = (context: Context, { turn }: QueueEntry): string | null =>
  turn?.fault ? redacted(context, turn.fault.hint) : null;

/** A queued plan as it stands now, whoever ran it last. */
export function currentQueuedPlan(context: Context, entry: QueueEntry): QueuedPlan {
  const { plan: plan_name, path } = entry;
  const { status, job_id, counts } = summaryOf(context, plan_name, path, storedPlan(context, plan_name));
  return { plan_name, path, status, job_id, counts, problem: problemOf(context, entry) };
}

/** A plan as one run of its queue left it. */
export function queuedPlanAfterRun(context: Context, entry: QueueEntry): QueuedPlan {
  const { plan: plan_name, path, turn } = entry;
  if (turn?.status === 'running') return currentQueuedPlan(context, entry);
  const job_id = turn?.jobId ?? null;
  const [outcome] = job_id ? orDamaged([], job_id, () => load(context, 'job', job_id).snapshot.context.outcome) : [];
  const counts = tally(outcome?.tasks.map(({ status }) => status) ?? []);
  return { plan_name, path, status: turn?.status ?? null, job_id, counts, problem: problemOf(context, entry) };
}
