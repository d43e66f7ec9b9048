// A new run by a retry, a `land`, or the task's plan.
import { audit, type Untimed } from '../../messages.js';
import { lastJudgement, newTaskRun, type Goal, type TaskChanges, type TaskContext, type TaskRun } from '../context.js';
import type { EventOf } from '../events.js';
import { withoutEnding, withoutReceipt } from './attempts.js';
import { changedGates } from './objections.js';
import { pendingReviews } from './reviews.js';
import type { TaskUpdate } from './update.js';

export type RerunEvent = EventOf<'retry' | 'reopen' | 'land'>;

const FAULT_COOL_DOWN_MS = 10 * 60_000;

/** Retrying into the same halt again and again only costs money. */
export function isBlindRetry({ memory: { streak }, run, version }: TaskContext, event: EventOf<'retry'>): boolean {
  if (!streak || !run.halt || event.force || event.specReplaced) return false;
  const cooledDown = run.halt.halt_type !== 'blocker' && event.at - streak.at >= FAULT_COOL_DOWN_MS;
  return streak.count > version.limits.retries && !cooledDown;
}

/**
 * A person's retry goes on with their `land`, unless they name another delivery. An orchestrator never inherits it:
 * it could otherwise change the work with guidance, and land what the person has not seen.
 */
export function destinationOf({ run }: TaskContext, event: Untimed<RerunEvent>): TaskRun['destination'] {
  if (event.type === 'land') return 'base';
  if (event.type === 'reopen' || event.by !== 'person') return 'own';
  if (event.delivery === undefined) return run.destination;
  return event.delivery === 'merge' ? 'base' : 'own';
}

/**
 * Once a criterion has been red, a green target counts as the task done. If only the criteria were edited, the new ones
 * may never have been red, so that is forgotten, unless the task had already been finished under the old ones.
 */
function stillRedUnder(task: TaskContext, { version }: RerunEvent): string[] {
  const wasFinished = task.delivery.landing !== null || (lastJudgement(task) !== null && task.work.saved === null);
  const { spec, instructions } = task.version.digests;
  const criteriaEdited = version.digests.instructions === instructions && version.digests.spec !== spec;
  return criteriaEdited && !wasFinished ? [] : task.memory.redUnder;
}

function memoryAfter(task: TaskContext, event: RerunEvent, changed: string[]): TaskChanges['memory'] {
  const { memory } = task;
  const { landing } = task.delivery;
  const byPerson = event.by === 'person';
  return {
    redUnder: stillRedUnder(task, event),
    // Unsigned work that is already on the plan's branch needs its signature whatever becomes of the new work.
    owedReviews: landing ? (landing.onBase ? [] : pendingReviews(task)) : memory.owedReviews,
    blockedBy: memory.blockedBy.filter((id) => !changed.includes(id)),
    changedGates: byPerson ? [] : [...new Set([...memory.changedGates, ...changed])],
    refusedTree: byPerson ? null : memory.refusedTree,
    streak: event.type === 'retry' && !event.specReplaced ? memory.streak : null,
  };
}

function attemptAfter(task: TaskContext, goal: Goal): TaskChanges['attempt'] {
  // A fault or a cancel on the way to judgement does not silence the worker's doubts.
  if (goal === 'judge' && task.run.halt?.halt_type !== 'blocker') return {};
  // Should this run stop before its coder starts, the next must not take the old work for an answer to new instructions.
  const isOutdated = goal === 'code' && task.attempt.ending?.kind === 'finished';
  if (!isOutdated) return withoutReceipt(task);
  const { receipt, earlier } = withoutReceipt(task);
  return { receipt, ...withoutEnding(earlier) };
}

export function beginRun(task: TaskContext, event: RerunEvent, goal: Goal): TaskUpdate {
  const { identity, ledger, run, work } = task;
  const { version, by, at } = event;
  const specReplaced = event.type === 'retry' && event.specReplaced;
  const changed = changedGates(task, version);
  const versions =
    version.blob === task.version.blob
      ? ledger.versions
      : [...ledger.versions, { blob: version.blob, cause: specReplaced ? 'spec_replaced' : event.type, at }];
  // What passed in an earlier run goes through the train's gates again.
  const verified =
    (goal === 'deliver' || goal === 'land') && work.verified ? { ...work.verified, passedTree: null } : null;
  const reworks = event.type === 'retry' && goal === 'deliver' ? run.reworks : 0;
  return {
    set: {
      identity: { jobs: [...identity.jobs, event.jobId] },
      version,
      memory: memoryAfter(task, event, changed),
      work: { verified },
      run: newTaskRun({ goal, by, destination: destinationOf(task, event), attemptsBefore: ledger.attempts, reworks }),
      attempt: attemptAfter(task, goal),
      delivery: { bounce: null, landing: null },
      ledger: { versions },
    },
    say: [
      ...(specReplaced ? [audit('spec_replaced', { from: task.version.blob, to: version.blob })] : []),
      ...(changed.length > 0 ? [audit('gate_changed', { gates: changed, by })] : []),
    ],
  };
}
