import { halt, PERSON_DECIDES, warning } from '../../halts.js';
import type { Halt, ValidatorResult } from '../../schemas.js';
import { wasCutOff, type TaskContext } from '../context.js';
import { lastVerdict } from './judgement.js';

const OPERATOR_MOVES = 'The worker is blocked. Provide what it needs, then retry: it resumes from its checkpoint.';
const OTHERS_MOVE =
  'The worker is blocked. Once it has what it needs, a person runs `signalbox authorize`: it resumes from its checkpoint.';

export const namesBlocker = ({ attempt }: TaskContext): boolean => (attempt.receipt?.blockers.length ?? 0) > 0;

const finishedAndPassed = (task: TaskContext): boolean => lastVerdict(task) === 'pass' && !wasCutOff(task);

/** A worker's own report can stop a task, never pass it. */
export const workerObjects = (task: TaskContext): boolean =>
  namesBlocker(task) || (finishedAndPassed(task) && (task.attempt.receipt?.failed_criteria.length ?? 0) > 0);

export function haltOfReceipt(task: TaskContext, results: ValidatorResult[]): Halt | null {
  if (!task.attempt.receipt) return null;
  const { blockers, failed_criteria: failed, commit, changed_files, next_step } = task.attempt.receipt;
  const passed = finishedAndPassed(task);
  const said = [
    ...blockers.map(({ what, who_moves, needed }) => `${what} (${who_moves} must move: ${needed})`),
    ...(failed.length > 0 ? [`The worker reports that these do not hold: ${failed.join(', ')}`] : []),
  ];
  const all = [...results, ...said.map((text) => warning('receipt', text))];
  // With no work there is nothing to accept, so a person's yes resumes the worker.
  const nothingDone = blockers.length > 0 && !task.attempt.judgement?.changed;
  const stop =
    passed && !nothingDone
      ? halt('escalate', 'post', 'worker_doubts', `The gates pass, but the worker disagrees. ${PERSON_DECIDES}`, all)
      : !passed && blockers.every((blocker) => blocker.who_moves === 'operator')
        ? halt('environment_error', 'post', 'worker_blocked', OPERATOR_MOVES, all)
        : halt('escalate', 'post', 'worker_blocked', OTHERS_MOVE, all);
  return { ...stop, blockers, checkpoint: { commit, changed_files, next_step } };
}
