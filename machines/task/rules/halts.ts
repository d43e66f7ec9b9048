// The halts that the chart names, in words.
import type { HaltReason } from '../../halt-reasons.js';
import { halt, haltOfFault, NO_VERDICT, PERSON_DECIDES } from '../../halts.js';
import { audit } from '../../messages.js';
import type { Halt, HaltType, Phase, ValidatorResult } from '../../schemas.js';
import { lastJudgement, type TaskContext } from '../context.js';
import type { EventOf, TaskEvent } from '../events.js';
import { MAX_INTERRUPTIONS } from './attempts.js';
import { lastVerdict, redCommand, resultsOf } from './judgement.js';
import { rerunConcerns } from './objections.js';
import { haltOfReceipt } from './receipt.js';
import { haltForReviews, pendingReviews, reviewsOfWork, withOwed } from './reviews.js';
import { blockerHint } from './stall.js';
import type { TaskUpdate } from './update.js';

/** Any `proceed` settles the concerns about a rerun, so every halt after a judgement shows them. */
const shownResults = (task: TaskContext): ValidatorResult[] => [
  ...resultsOf(lastJudgement(task)),
  ...rerunConcerns(task),
];

const phaseOf = ({ work }: TaskContext): Phase => (work.saved ? 'post' : 'pre');

const afterJudgement =
  (type: HaltType, reason: HaltReason, hint: string) =>
  (task: TaskContext): Halt =>
    halt(type, 'post', reason, hint, shownResults(task));

/** Work that gets no further attempt is a blocker, unless all that stands against it is a concern. */
const rejection =
  (reason: HaltReason) =>
  (task: TaskContext): Halt =>
    lastVerdict(task) === 'blocker'
      ? afterJudgement('blocker', reason, blockerHint(task))(task)
      : afterJudgement('escalate', reason, PERSON_DECIDES)(task);

function haltOfEnding(task: TaskContext): Halt {
  const { ending } = task.attempt;
  if (ending?.kind === 'fault') return haltOfFault(ending.fault, phaseOf(task));
  if (ending?.kind === 'unfinished')
    return halt(
      'environment_error',
      'post',
      ending.reason,
      `${ending.detail}\nIts work is kept; a retry continues it.`,
    );
  const hint = `The coder was interrupted ${MAX_INTERRUPTIONS} times in a row. Remove the cause, then retry.`;
  return halt('environment_error', 'post', ending?.kind === 'usage_limit' ? 'usage_limit' : 'coder_lost', hint);
}

function haltOfRedBase(task: TaskContext): Halt {
  const hint = `The ${redCommand(lastJudgement(task))} command fails in the same way on ${task.version.target} without this work. Repair it there, then retry. If mending it is the task, retry with guidance.`;
  return afterJudgement('validator_error', 'base_red', hint)(task);
}

export const HALTS = {
  coder_ending: haltOfEnding,
  receipt: (task) => haltOfReceipt(task, shownResults(task)),
  base_red: haltOfRedBase,
  no_verdict: afterJudgement('validator_error', 'no_verdict', NO_VERDICT),
  stalled: rejection('stalled'),
  rejected: rejection('rejected'),
  attempts_exhausted: rejection('attempts_exhausted'),
  gate_changed: afterJudgement('escalate', 'gate_changed', PERSON_DECIDES),
  refused_before: afterJudgement('escalate', 'refused_before', PERSON_DECIDES),
  review_of_target: (task) => haltForReviews(withOwed(task, reviewsOfWork(task)), shownResults(task)),
  review_of_work: (task) => haltForReviews(pendingReviews(task), resultsOf(lastJudgement(task))),
  usage_limit: (task) => halt('validator_error', phaseOf(task), 'usage_limit', 'The judge stays over its usage limit.'),
  nothing_to_land: () =>
    halt('environment_error', 'post', 'nothing_to_land', 'The work is gone or conflicts. Retry the task.'),
} satisfies Record<string, (task: TaskContext) => Halt | null>;

export type NamedHalt = keyof typeof HALTS;

export function takeFault(task: TaskContext, { fault }: EventOf<'fault'>): TaskUpdate {
  return { set: { run: { halt: haltOfFault(fault, phaseOf(task)) } } };
}

export function countHalt({ run: { halt: stop }, memory }: TaskContext, { at }: TaskEvent): TaskUpdate {
  if (!stop) return {};
  const { halt_type: type, phase, reason } = stop;
  const count = memory.streak?.type === type && memory.streak.phase === phase ? memory.streak.count + 1 : 1;
  return {
    set: { memory: { streak: { type, phase, count, at }, proposals: [] }, run: { waiting: null } },
    say: [audit('task_halted', { halt_type: type, reason })],
  };
}
