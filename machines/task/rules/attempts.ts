// One attempt, from its start to the capture of its work.
import { lastCheckpoint, lastJudgement, NO_ATTEMPT, wasCutOff, type Attempt, type TaskContext } from '../context.js';
import type { EventOf } from '../events.js';
import type { Checkpoint, CoderEnding } from '../parts.js';
import type { TaskUpdate } from './update.js';

export const MAX_INTERRUPTIONS = 24;

export const hasAttemptsLeft = ({ run, ledger, version }: TaskContext): boolean =>
  run.goal !== 'land' && ledger.attempts - run.attemptsBefore < version.limits.attempts;

export function startAttempt(task: TaskContext): TaskUpdate {
  const earlier = {
    wasCutOff: wasCutOff(task),
    checkpoint: lastCheckpoint(task),
    receiptRefusal: task.attempt.receiptRefusal,
    judgement: lastJudgement(task),
  };
  return {
    set: {
      attempt: { ...NO_ATTEMPT, earlier },
      ledger: { attempts: task.ledger.attempts + 1 },
      run: { waiting: null },
      work: { source: 'coder' },
    },
  };
}

/** The receipt stays as a checkpoint for the next coder, but can no longer stop the task. */
export function withoutReceipt(task: TaskContext): Pick<Attempt, 'receipt' | 'earlier'> {
  return { receipt: null, earlier: { ...task.attempt.earlier, checkpoint: lastCheckpoint(task) } };
}

export function endAttempt(
  { attempt, ledger, run, work }: TaskContext,
  ending: CoderEnding,
  receipt: Checkpoint | null = null,
  receiptRefusal: string | null = null,
): TaskUpdate {
  const finished = ending.kind === 'finished';
  const spent = finished || ending.kind === 'unfinished';
  // A coder that ran to its end has moved on from the checkpoint that it was given.
  const earlier = finished ? { ...attempt.earlier, checkpoint: null } : attempt.earlier;
  return {
    set: {
      attempt: { ending, receipt, receiptRefusal, earlier },
      ledger: { attempts: spent ? ledger.attempts : ledger.attempts - 1 },
      run: {
        interruptions: spent ? 0 : run.interruptions + 1,
        waiting: ending.kind === 'usage_limit' ? { until: ending.until, resume: 'coding' } : null,
      },
      work: { worktree: null, conflicts: finished ? [] : work.conflicts },
    },
  };
}

export function takeCapture(task: TaskContext, { work, hookRejection, changedFiles }: EventOf<'captured'>): TaskUpdate {
  const { receipt } = task.attempt;
  return {
    set: {
      work: { saved: work, start: work?.start ?? task.work.start, hookRejection },
      attempt: { receipt: receipt && { ...receipt, commit: work?.commit ?? null, changed_files: changedFiles } },
    },
  };
}

/** A cancel runs no pre-commit hook, so what the hook said of this very work still stands. */
export function takePartialWork(task: TaskContext, event: EventOf<'captured'>): TaskUpdate {
  const stands = event.work?.tree === task.work.saved?.tree ? task.work.hookRejection : null;
  return takeCapture(task, { ...event, hookRejection: event.hookRejection ?? stands });
}

/** Forgets that the coder finished, so that the next run calls one. An earlier attempt's crash stays in the past. */
export const withoutEnding = (earlier: Attempt['earlier']): Pick<Attempt, 'ending' | 'earlier'> => ({
  ending: null,
  earlier: { ...earlier, wasCutOff: false },
});
