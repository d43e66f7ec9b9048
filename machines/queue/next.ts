import { byPerson, byTool, commandLine, whileOpen, type Move } from '../moves.js';
import type { PlanContext } from '../plan/context.js';
import { landingMoves, stoppedTaskMoves } from '../plan/next.js';
import { isResting, type Records, type Snapshot } from '../step.js';
import type { QueueEntry } from './context.js';
import { hasStopped } from './rules.js';

/** The moves that an answer offers for a queue. */
export function queueMoves(queue: Snapshot<'queue'>, records: Records): Move[] {
  const { name, jobs, entries, finished } = queue.context;
  const ofPlan = (entry: QueueEntry, moves: (plan: PlanContext) => Move[]): Move[] => {
    const plan = records.read('plan', entry.plan);
    return plan ? moves(plan.context) : [];
  };
  const forStopped = entries
    .filter(hasStopped)
    .flatMap((entry) =>
      entry.turn?.fault
        ? byPerson('validate', `${entry.plan} could not start; this shows why.`, commandLine('queue', 'validate', name))
        : ofPlan(entry, (plan) => stoppedTaskMoves(plan, records)),
    );
  if (!isResting('queue', queue)) return [...whileOpen(jobs.at(-1) ?? ''), ...forStopped];

  const why = entries.some(hasStopped) ? 'Resume the plan that stopped, and go on.' : 'Run its plans in order.';
  const run = byTool('queue_run', why, commandLine('queue', 'run', name), 'queue_run', { queue: name });
  // The plans share one branch, so the last plan's `land` and merge by hand take them all.
  const landing = [...finished, ...entries.filter(({ turn }) => turn?.jobId)].flatMap((entry) =>
    ofPlan(entry, landingMoves),
  );
  const reviews = landing.filter(({ action }) => action === 'authorize');
  return [...forStopped, ...(entries.length > 0 ? [run] : []), ...(reviews.length > 0 ? reviews : landing.slice(-2))];
}
