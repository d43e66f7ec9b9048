// What a judgement says of the work.
import { halt } from '../../halts.js';
import type { Halt, Policy, ValidatorResult } from '../../schemas.js';
import { verdictOf, type Verdict } from '../../verdict.js';
import { lastJudgement, type TaskContext, type TaskRun } from '../context.js';
import type { EventOf } from '../events.js';
import type { Judgement } from '../parts.js';
import { blockedAfter } from './objections.js';
import { stallOf } from './stall.js';
import type { TaskUpdate } from './update.js';

export const resultsOf = (judgement: Judgement | null | undefined): ValidatorResult[] =>
  judgement ? [...judgement.gates, ...judgement.validators] : [];

export function lastVerdict(task: TaskContext): Verdict | null {
  const judgement = lastJudgement(task);
  return judgement && verdictOf(judgement.gates, judgement.validators, task.version.policy);
}

export function takeJudgement(task: TaskContext, { judgement }: EventOf<'judged'>): TaskUpdate {
  const { attempt, ledger, run } = task;
  // Only two attempts of this run can stall: judging old work again is no attempt.
  const previousFailure = ledger.attempts - run.attemptsBefore > 1 ? (lastJudgement(task)?.signature ?? null) : null;
  const results = resultsOf(judgement);
  const stalls = judgement.signature === previousFailure;
  return {
    set: {
      attempt: { judgement, previousFailure, earlier: { ...attempt.earlier, judgement: null } },
      memory: {
        stall: task.memory.stall ?? (stalls ? stallOf(task, judgement, results) : null),
        blockedBy: blockedAfter(task, results),
      },
      run: { interruptions: 0 },
    },
  };
}

export const hasStalled = ({ attempt }: TaskContext): boolean =>
  attempt.judgement?.signature === attempt.previousFailure;

/** A person's decision on the unchanged target holds while the tree and the verdicts are those that they saw. */
export function acceptance({ run: { acceptedAsIs }, attempt: { judgement } }: TaskContext): TaskRun['acceptedAsIs'] {
  return acceptedAsIs?.tree === judgement?.tree && acceptedAsIs?.signature === judgement?.signature
    ? acceptedAsIs
    : null;
}

export function isRejected(task: TaskContext): boolean {
  const verdict = lastVerdict(task);
  return verdict === 'blocker' || (verdict === 'escalate' && !acceptance(task));
}

/** `build` or `test` is all that blocks the work, and it fails without the work too. */
export function isRedWithoutWork(judgement: Judgement | null): boolean {
  return (
    !!judgement?.base &&
    judgement.gates.every((gate) => ['build', 'test'].includes(gate.validator_id) || gate.severity !== 'blocker')
  );
}

/** The command that a judgement found red, as a message names it. */
export const redCommand = (judgement: Judgement | null): string =>
  judgement?.gates.some(({ validator_id, severity }) => validator_id === 'build' && severity !== 'pass')
    ? 'build'
    : 'test';

/** Until an automated criterion holds, mending the base may be the task, so such a task gets its attempts first. */
export function baseIsToBlame({ attempt: { judgement }, version }: TaskContext): boolean {
  const hasOwnProof = redCommand(judgement) === 'test' && version.criteria.some(({ kind }) => kind === 'automated');
  return judgement?.base === 'times_out' || (hasOwnProof && isRedWithoutWork(judgement));
}

const OBJECTIONS = {
  blocker: ['rejected', 'The changes were judged and rejected.'],
  escalate: ['policy_unmet', 'A person must review the concern.'],
  validator_error: ['no_verdict', 'A check gave no verdict, so nothing is known about the changes.'],
} as const;

/** How changes that no coder will repair are judged. Null is a pass. */
export function haltOfChanges(judgement: Judgement, policy: Policy, base: string): Halt | null {
  const results = resultsOf(judgement);
  const verdict = verdictOf(judgement.gates, judgement.validators, policy);
  if (verdict === 'pass') return null;
  if (judgement.changed && isRedWithoutWork(judgement)) {
    const hint = `The ${redCommand(judgement)} command fails in the same way on ${base} without these changes.`;
    return halt('validator_error', 'post', 'base_red', hint, results);
  }
  const [reason, hint] = OBJECTIONS[verdict];
  return halt(verdict, 'post', reason, hint, results);
}
