import { namingFor } from '../naming.js';
import type { DeliveryMode, HaltType } from '../schemas.js';
import type { Bounce } from '../train/context.js';
import { verdictOf } from '../verdict.js';
import { deliveryOf, lastJudgement, type Goal, type TaskContext } from './context.js';
import type { TaskEvent } from './events.js';
import type { CoderEnding } from './parts.js';
import { hasAttemptsLeft, MAX_INTERRUPTIONS } from './rules/attempts.js';
import { mayRework } from './rules/delivery.js';
import { holdsLease } from './rules/executions.js';
import { acceptance, baseIsToBlame, hasStalled, isRedWithoutWork, isRejected, lastVerdict } from './rules/judgement.js';
import { wasRefusedBefore } from './rules/objections.js';
import { awaitsJudgement, isDoneOnTarget, isStillVerified, specKey } from './rules/preparation.js';
import { namesBlocker, workerObjects } from './rules/receipt.js';
import { isBlindRetry } from './rules/reruns.js';
import { isReviewHalt, pendingReviews } from './rules/reviews.js';

const { when } = namingFor<TaskContext, TaskEvent>();

const beforeTheCoder = {
  goalIs: when("The run's goal is {}.", ({ run }, _, goal: Goal) => run.goal === goal),
  needsNoCoder: when('The run is to judge, deliver or land work that exists.', ({ run }) => run.goal !== 'code'),
  stillVerified: when(
    'The run is to deliver or land, and this very work has passed under this spec and these rules.',
    isStillVerified,
  ),
  nothingToPreflight: when(
    'The task has no automated criterion, or this is a rework.',
    ({ delivery, version }) => delivery.bounce !== null || version.criteria.every(({ kind }) => kind !== 'automated'),
  ),
  specCleared: when(
    'There is no pre validator, or this spec has been let through under these rules.',
    (task) => !task.version.hasSpecValidators || task.memory.specCleared === specKey(task),
  ),
  specPasses: when(
    'The pre validators let the spec through.',
    ({ version }, event) => event.type === 'spec.judged' && verdictOf([], event.results, version.policy) === 'pass',
  ),
  doneOnTarget: when(
    'The criteria were once red and now hold on the target, and the task has no work or only rejected work.',
    (task) => task.delivery.bounce === null && isDoneOnTarget(task),
  ),
  workAwaitsJudgement: when(
    'There is work with no conflict that needs no coder first, or a person has merged it or accepted the target as it is.',
    awaitsJudgement,
  ),
  holdsSlot: when(
    'The run took a slot at its start, and has not given it back to wait out a usage limit.',
    ({ run }) => run.goal === 'code' && run.interruptions === 0,
  ),
};

const aboutTheAttempt = {
  external: when('The protocol has an outside worker as its coder.', ({ version }) => version.external),
  holdsLease: when(
    'The capability is that of the live lease.',
    (task, event) => event.type === 'hand_in' && holdsLease(task, event.key, event.at),
  ),
  coderEnded: when(
    "The coder's ending is {}.",
    ({ attempt }, _, kind: CoderEnding['kind']) => attempt.ending?.kind === kind,
  ),
  namesBlocker: when("The worker's receipt names a blocker.", namesBlocker),
  hasAttemptsLeft: when('The run may call the coder again.', hasAttemptsLeft),
  mayWait: when(
    `The run has been interrupted fewer than ${MAX_INTERRUPTIONS} times in a row.`,
    ({ run }) => run.interruptions < MAX_INTERRUPTIONS,
  ),
  interruptedTooOften: when(
    `Usage limits and lost coders have interrupted the run ${MAX_INTERRUPTIONS} times in a row.`,
    ({ run }) => run.interruptions >= MAX_INTERRUPTIONS,
  ),
  resumesAt: when('The usage limit was hit in {}.', ({ run }, _, state: string) => run.waiting?.resume === state),
};

const aboutTheJudgement = {
  workerObjects: when('The receipt names a blocker, or a failed criterion although the gates pass.', workerObjects),
  baseIsToBlame: when(
    'The build or the test times out without the work too, or the test fails alike there while the criteria hold.',
    baseIsToBlame,
  ),
  noVerdict: when('No gate blocks, but a check gave no verdict.', (task) => lastVerdict(task) === 'validator_error'),
  rejected: when('The work was blocked, or raised a concern that no person has accepted.', isRejected),
  gateChanged: when(
    "A gate that blocked the task was changed before an orchestrator's rerun.",
    ({ memory }) => memory.changedGates.length > 0,
  ),
  refusedBefore: when("An orchestrator's rerun has ended with the very work that a person refused.", wasRefusedBefore),
  nothingChanged: when('What was judged is the target itself.', (task) => lastJudgement(task)?.changed === false),
  hadStalled: when('Two attempts failed alike before this pass.', ({ memory }) => memory.stall !== null),
  stalled: when('This attempt failed just as the one before it did.', hasStalled),
  mayRepair: when(
    'An attempt is left, and the last two did not fail alike.',
    (task) => hasAttemptsLeft(task) && !hasStalled(task),
  ),
  reworkFailed: when(
    'The work had passed and bounced, and its rework is blocked.',
    (task) => task.delivery.bounce !== null && lastVerdict(task) === 'blocker',
  ),
  mayDiagnose: when(
    'The task has stalled, there is a judge, and this run has had no diagnosis.',
    (task) => hasStalled(task) && task.version.hasJudge && !task.run.diagnosis,
  ),
  codeIsAtFault: when(
    'The diagnosis faults the code, and an attempt is left.',
    (task) => task.run.diagnosis?.cause === 'code' && hasAttemptsLeft(task),
  ),
  redWithoutWork: when(
    'Only the build or the test blocks the work, and it fails alike without the work.',
    (task) => lastVerdict(task) === 'blocker' && isRedWithoutWork(lastJudgement(task)),
  ),
  nothingShowsItDone: when('The task has no criterion but manual ones.', ({ version }) =>
    version.criteria.every(({ kind }) => kind === 'manual'),
  ),
  needsSignature: when(
    'A manual criterion is unsigned.',
    (task) => task.version.criteria.some(({ manual }) => manual) && !acceptance(task)?.signed,
  ),
};

const aboutTheDelivery = {
  inCheckout: when("The task ran in the user's checkout.", ({ version }) => !version.isolated),
  needsReview: when(
    'The work is bound for the base, and is unchecked or has an unsigned manual criterion.',
    (task) =>
      deliveryOf(task) === 'merge' && task.version.target === task.version.base && pendingReviews(task).length > 0,
  ),
  hasTrain: when(
    "The work is bound for the base or a plan's branch, or was merged by hand.",
    (task) =>
      deliveryOf(task) === 'merge' ||
      task.version.target !== task.version.base ||
      task.work.source === 'merged_by_hand',
  ),
  deliveryIs: when('The run delivers by {}.', (task, _, mode: DeliveryMode) => deliveryOf(task) === mode),
  landedEmpty: when(
    'The target already had this content.',
    (_, event) => event.type === 'landed' && event.landing.empty,
  ),
  landedOnBase: when('The target is the base.', (_, event) => event.type === 'landed' && event.landing.onBase),
  mayRework: when('It conflicts or is red with the target, a rework is left, and the goal is not `land`.', mayRework),
  bounceIs: when(
    'It bounced as {}.',
    ({ delivery }, _, outcome: Bounce['outcome']) => delivery.bounce?.outcome === outcome,
  ),
  onIntegrationBranch: when("The work is on its plan's branch.", ({ delivery }) => delivery.landing?.onBase === false),
};

const atRest = {
  haltIs: when('The type of the halt is {}.', ({ run }, _, type: HaltType) => run.halt?.halt_type === type),
  notBlind: when(
    'The last runs did not keep ending in this halt, or the retry is forced, has a new spec or has waited out a fault.',
    (task, event) => event.type === 'retry' && !isBlindRetry(task, event),
  ),
  notLanded: when("The work is not on its plan's branch.", ({ delivery }) => delivery.landing === null),
  mayLand: when(
    'A person asks, and the task is not part of a plan.',
    ({ identity }, event) => event.type === 'land' && event.by === 'person' && identity.plan === null,
  ),
  freshStart: when('The retry asks for a fresh start.', (_, event) => event.type === 'retry' && event.freshStart),
  hasLanded: when('The last run put its work on the target.', ({ delivery }) => delivery.landing !== null),
  needsCoder: when(
    'There is no work, or the spec or its guidance has changed.',
    ({ work, version }, event) =>
      !work.saved || ('version' in event && event.version.digests.instructions !== version.digests.instructions),
  ),
  workHasPassed: when('This very work has passed.', ({ work }) => work.verified?.work.tree === work.saved?.tree),
  coderFinished: when(
    'The last coder ran to its end and named no blocker.',
    ({ attempt, run }) => attempt.ending?.kind === 'finished' && run.halt?.reason !== 'worker_blocked',
  ),
  proceeds: when(
    'The person decided to proceed.',
    (_, event) => event.type === 'authorize' && event.decision === 'proceed',
  ),
  signsReview: when(
    'The person decided to proceed, and a review is pending.',
    (task, event) => event.type === 'authorize' && event.decision === 'proceed' && pendingReviews(task).length > 0,
  ),
  aboutTheSpec: when('The concern was raised before any coder ran.', ({ run }) => run.halt?.phase === 'pre'),
  reviewOfWork: when(
    'The halt asked for a review of work that passed.',
    (task) => isReviewHalt(task) && lastJudgement(task)?.changed !== false,
  ),
  reviewOfTarget: when('The halt asked for a review, and there is nothing to land.', isReviewHalt),
  workIsUnfinished: when(
    'The worker was blocked, or the gates did not pass.',
    (task) => task.run.halt?.reason === 'worker_blocked' || !['pass', 'escalate'].includes(lastVerdict(task) ?? ''),
  ),
  changedSinceJudged: when(
    'The work is no longer what was judged.',
    (task) => lastJudgement(task)?.tree !== task.work.saved?.tree,
  ),
};

export const taskGuards = {
  ...beforeTheCoder,
  ...aboutTheAttempt,
  ...aboutTheJudgement,
  ...aboutTheDelivery,
  ...atRest,
};
