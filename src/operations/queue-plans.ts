import type { QueueEntry } from '../../machines/queue/context.js';
import { hasStopped } from '../../machines/queue/rules.js';
import { traits, type Snapshot } from '../../machines/step.js';
import { tally } from './amounts.js';
import type { Context } from './context.js';
import { byPerson, byTool, commandLine, landingMoves, parkedMoves, whileOpen } from './next.js';
import { storedPlan, summaryOf } from './plans.js';
import { load, orDamaged } from './records.js';
import { redacted } from './redacted.js';
import type { QueuedPlan } from './views/job.js';
import type { Move } from './views/parts.js';

const problemOf = (context: Context, { turn }: QueueEntry): string | null =>
  turn?.fault ? redacted(context, turn.fault.hint) : null;

/** A queued plan as it stands now, whoever ran it last. */
export function planAsItIs(context: Context, entry: QueueEntry): QueuedPlan {
  const { plan: plan_name, path } = entry;
  const { status, job_id, counts } = summaryOf(context, plan_name, path, storedPlan(context, plan_name));
  return { plan_name, path, status, job_id, counts, problem: problemOf(context, entry) };
}

/** A plan as one run of its queue left it. */
export function planAsItEnded(context: Context, entry: QueueEntry): QueuedPlan {
  const { plan: plan_name, path, turn } = entry;
  if (turn?.status === 'running') return planAsItIs(context, entry);
  const job_id = turn?.jobId ?? null;
  const [outcome] = job_id ? orDamaged([], job_id, () => load(context, 'job', job_id).snapshot.context.outcome) : [];
  const counts = tally(outcome?.tasks.map(({ status }) => status) ?? []);
  return { plan_name, path, status: turn?.status ?? null, job_id, counts, problem: problemOf(context, entry) };
}

export function queueMoves(context: Context, queue: Snapshot<'queue'>): Move[] {
  const { name, jobs, entries, finished } = queue.context;
  const ofPlan = ({ plan }: QueueEntry, moves: (plan: Snapshot<'plan'>) => Move[]): Move[] =>
    orDamaged([], plan, () => moves(load(context, 'plan', plan).snapshot)).flat();
  const forStopped = entries
    .filter(hasStopped)
    .flatMap((entry) =>
      entry.turn?.fault
        ? byPerson('validate', `${entry.plan} could not start; this shows why.`, commandLine('queue', 'validate', name))
        : ofPlan(entry, (plan) => parkedMoves(context, plan.context)),
    );
  if (!traits('queue', queue).resting) return [...whileOpen(jobs.at(-1) ?? ''), ...forStopped];

  const why = entries.some(hasStopped) ? 'Resume the plan that stopped, and go on.' : 'Run its plans in order.';
  const run = byTool('queue_run', why, commandLine('queue', 'run', name), 'queue_run', { queue: name });
  // The plans share one branch, so one `land` takes them all.
  const landing = [...finished, ...entries.filter(({ turn }) => turn?.jobId)].flatMap((entry) =>
    ofPlan(entry, (plan) => landingMoves(plan.context)),
  );
  const reviews = landing.filter(({ action }) => action === 'authorize');
  return [...forStopped, ...(entries.length > 0 ? [run] : []), ...(reviews.length > 0 ? reviews : landing.slice(-2))];
}
