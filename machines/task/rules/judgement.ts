import { halt, haltOfFault, NO_VERDICT, PERSON_DECIDES, warning } from '../../halts.js';
import type { Halt, HaltType, Policy, ValidatorResult } from '../../schemas.js';
import { verdictOf } from '../../verdict.js';
import type { Judgement, TaskContext } from '../context.js';
import { rerunConcerns } from './objections.js';
import { haltOfReceipt, namesBlocker } from './receipt.js';
import { blockerHint } from './stall.js';

/** What follows from a coder's run or from a judgement. */
export type Resolution =
  | { to: 'judge' | 'repair' | 'wait' | 'diagnose' | 'give_up_rework' | 'already_satisfied' | 'no_changes' }
  | { to: 'learn' | 'deliver' }
  | { to: 'halt'; halt: Halt };

export const MAX_INTERRUPTIONS = 24;

const hasAttemptsLeft = (task: TaskContext): boolean =>
  !task.landOnly && task.attempts - task.attemptsBefore < task.version.limits.attempts;

const environmentError = (reason: string, hint: string): Resolution => ({
  to: 'halt',
  halt: halt('environment_error', 'post', reason, hint),
});

export function resolveAttempt(task: TaskContext): Resolution {
  const ending = task.ending ?? { kind: 'lost' };
  switch (ending.kind) {
    case 'finished':
      return { to: 'judge' };
    case 'fault':
      return { to: 'halt', halt: haltOfFault(ending.fault, task.work ? 'post' : 'pre') };
    case 'unfinished':
      // A worker may well exit with an error after reporting a blocker. Its receipt halts the task, whatever the gates say.
      if (namesBlocker(task)) return { to: 'judge' };
      if (hasAttemptsLeft(task)) return { to: 'repair' };
      return environmentError(ending.reason, `${ending.detail}\nIts work is kept; a retry continues it.`);
    case 'lost':
    case 'usage_limit':
      if (task.interruptions < MAX_INTERRUPTIONS) return { to: ending.kind === 'lost' ? 'repair' : 'wait' };
      return environmentError(
        ending.kind === 'lost' ? 'coder_lost' : 'usage_limit',
        `The coder was interrupted ${MAX_INTERRUPTIONS} times in a row. Remove the cause, then retry.`,
      );
  }
}

/** Why work that passed still needs a person before it may reach the base. */
export function reviewReasons(task: TaskContext, judgement: Judgement): string[] {
  const manual = task.version.criteria.filter((criterion) => criterion.manual);
  return [
    ...(judgement.checked ? [] : ['Nothing checked this work: it has no automated criterion, test or validator.']),
    ...manual.map((criterion) => `Manual criterion ${criterion.id}: ${criterion.text}`),
  ];
}

export function reviewHalt(reasons: string[], earlier: ValidatorResult[]): Halt {
  const concerns = reasons.map((reason) => warning('review', reason));
  const reason = reasons.every((text) => text.startsWith('Manual')) ? 'manual_criteria' : 'unchecked';
  return halt('escalate', 'post', reason, PERSON_DECIDES, [...earlier, ...concerns]);
}

export const isReviewHalt = (stop: Halt | null): boolean =>
  stop?.reason === 'manual_criteria' || stop?.reason === 'unchecked';

/** Any `proceed` settles the concerns about a rerun, so every halt shows them. */
function shownResults(task: TaskContext, { gates, validators }: Judgement): ValidatorResult[] {
  return [...gates, ...validators, ...rerunConcerns(task)];
}

/** A decision on the unchanged target holds while the tree and the verdicts are those that the person saw. */
function acceptance({ acceptedAsIs }: TaskContext, { tree, signature }: Judgement): TaskContext['acceptedAsIs'] {
  return acceptedAsIs?.tree === tree && acceptedAsIs.signature === signature ? acceptedAsIs : null;
}

/** With nothing to land, the criteria alone can show a task done, and the manual ones only by a person's signature. */
function resolveUnchanged(task: TaskContext, judgement: Judgement): Resolution {
  const { criteria } = task.version;
  if (criteria.every(({ kind }) => kind === 'manual')) return { to: 'no_changes' };
  if (!criteria.some(({ manual }) => manual) || acceptance(task, judgement)?.signed) return { to: 'already_satisfied' };
  const reasons = [...new Set([...task.owedReview, ...reviewReasons(task, judgement)])];
  return { to: 'halt', halt: reviewHalt(reasons, shownResults(task, judgement)) };
}

export function resolveJudgement(task: TaskContext): Resolution {
  const { judgement, version } = task;
  if (!judgement) return { to: 'judge' };
  const results = shownResults(task, judgement);
  const stop = (type: HaltType, reason: string, hint: string): Resolution => ({
    to: 'halt',
    halt: halt(type, 'post', reason, hint, results),
  });
  const verdict = verdictOf(judgement.gates, judgement.validators, version.policy);
  const receipt = haltOfReceipt(task, verdict === 'pass', results);

  if (receipt) return { to: 'halt', halt: receipt };
  if (baseIsToBlame(task, judgement)) return stop('validator_error', 'base_red', baseRedHint(task));
  if (verdict === 'validator_error') return stop(verdict, 'no_verdict', NO_VERDICT);

  if (verdict === 'blocker' || (verdict === 'escalate' && !acceptance(task, judgement))) {
    const stalled = judgement.signature === task.previousFailure;
    if (hasAttemptsLeft(task) && !stalled) return { to: 'repair' };
    if (task.bounce && verdict === 'blocker') return { to: 'give_up_rework' };
    if (stalled && version.hasJudge && !task.diagnosis) return { to: 'diagnose' };
    return rejection(task, judgement, verdict, stalled);
  }

  if (rerunConcerns(task).length > 0)
    return stop('escalate', task.changedGates.length > 0 ? 'gate_changed' : 'refused_before', PERSON_DECIDES);
  if (!judgement.changed) return resolveUnchanged(task, judgement);
  return { to: task.stall ? 'learn' : 'deliver' };
}

/** A diagnosis can earn a stalled task one more of its attempts; it can pass nothing. */
export function resolveDiagnosis(task: TaskContext): Resolution {
  const { judgement } = task;
  if (!judgement || (task.diagnosis?.cause === 'code' && hasAttemptsLeft(task))) return { to: 'repair' };
  const blocked = verdictOf(judgement.gates, judgement.validators, task.version.policy) === 'blocker';
  return rejection(task, judgement, blocked ? 'blocker' : 'escalate', true);
}

/** The halt for work that was judged, is not accepted and gets no further attempt. */
function rejection(
  task: TaskContext,
  judgement: Judgement,
  verdict: 'blocker' | 'escalate',
  stalled: boolean,
): Resolution {
  const results = shownResults(task, judgement);
  const reason = stalled ? 'stalled' : task.landOnly ? 'rejected' : 'attempts_exhausted';
  if (verdict === 'escalate') return { to: 'halt', halt: halt(verdict, 'post', reason, PERSON_DECIDES, results) };
  // With no criteria the red test may have been the task, so it got its attempts; but nothing shows the work at fault.
  if (judgement.base && onlyTestFailed(judgement)) {
    return { to: 'halt', halt: halt('validator_error', 'post', 'base_red', baseRedHint(task), results) };
  }
  return { to: 'halt', halt: halt(verdict, 'post', reason, blockerHint(task), results) };
}

/** How changes that no coder will repair are judged. Null is a pass. */
export function haltOfChanges(judgement: Judgement, policy: Policy, base: string): Halt | null {
  const results = [...judgement.gates, ...judgement.validators];
  const verdict = verdictOf(judgement.gates, judgement.validators, policy);
  if (verdict === 'pass') return null;
  if (judgement.changed && judgement.base && onlyTestFailed(judgement)) {
    const hint = `The test command fails in the same way on ${base} without these changes.`;
    return halt('validator_error', 'post', 'base_red', hint, results);
  }
  const [reason, hint] = OBJECTIONS[verdict];
  return halt(verdict, 'post', reason, hint, results);
}

const OBJECTIONS = {
  blocker: ['rejected', 'The changes were judged and rejected.'],
  escalate: ['policy_unmet', 'A person must review the concern.'],
  validator_error: ['no_verdict', 'A check gave no verdict, so nothing is known about the changes.'],
} as const;

function onlyTestFailed(judgement: Judgement): boolean {
  return judgement.gates.every((gate) => gate.validator_id === 'test' || gate.severity !== 'blocker');
}

function baseIsToBlame(task: TaskContext, judgement: Judgement): boolean {
  if (judgement.base === 'times_out') return true;
  const hasOwnProof = task.version.criteria.some((criterion) => criterion.kind === 'automated');
  return judgement.base === 'fails_alike' && hasOwnProof && onlyTestFailed(judgement);
}

function baseRedHint(task: TaskContext): string {
  return `The test command fails in the same way on ${task.version.target} without this work. Repair it there, then retry. If mending it is the task, retry with guidance.`;
}
