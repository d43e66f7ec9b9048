import { assertEvent, assign, emit, enqueueActions, setup } from 'xstate';
import { halt } from '../halts.js';
import { apply, audit, tell, type Message } from '../messages.js';
import type { DeliveryMode, HaltType } from '../schemas.js';
import type { Bounce } from '../train/context.js';
import type { TaskContext, TaskEvent } from './context.js';
import { closeExecution, holdsLease, openExecution } from './rules/executions.js';
import {
  MAX_INTERRUPTIONS,
  resolveAttempt,
  resolveDiagnosis,
  resolveJudgement,
  reviewHalt,
  type Resolution,
} from './rules/judgement.js';
import {
  awaitsJudgement,
  board,
  countHalt,
  isDoneOnTarget,
  isStillVerified,
  record,
  recordStop,
  rework,
  specKey,
  verify,
} from './rules/preparation.js';
import { isBlindRetry, overrule, proceed, rerun } from './rules/reruns.js';

export type TaskEffect =
  | 'takeSlot'
  | 'prepare'
  | 'preflight'
  | 'judgeSpec'
  | 'code'
  | 'offer'
  | 'awaitClaim'
  | 'awaitResult'
  | 'capture'
  | 'judge'
  | 'diagnose'
  | 'learn'
  | 'sleep'
  | 'publish'
  | 'stop'
  | 'keepWorktree'
  | 'discard';

/** The resolution that the latest event leads to. */
function resolution(task: TaskContext, event: TaskEvent): Resolution {
  if (event.type === 'captured') return resolveAttempt(task);
  return event.type === 'diagnosed' ? resolveDiagnosis(task) : resolveJudgement(task);
}

/** The names that `task.ts` is written in. */
export const taskSetup = setup({
  // eslint-disable-next-line @typescript-eslint/no-unnecessary-type-assertion -- XState infers its types from it
  types: {} as {
    context: TaskContext;
    input: TaskContext;
    events: TaskEvent;
    emitted: Message;
    meta: { effect: TaskEffect };
    /** `slot`: holds or waits for a coder's slot. `resting`: the run is over. */
    tags: 'slot' | 'resting';
  },
  guards: {
    resolvesTo: ({ context, event }, to: Resolution['to']) => resolution(context, event).to === to,
    haltIs: ({ context }, type: HaltType) => context.halt?.halt_type === type,
    bounceIs: ({ context }, outcome: Bounce['outcome']) => context.bounce?.outcome === outcome,
    deliveryIs: ({ context }, mode: DeliveryMode) => context.version.delivery === mode,
    resumesAt: ({ context }, state: string) => context.waiting?.resume === state,
    needsNoCoder: ({ context }) => context.intent !== 'code',
    stillVerified: ({ context }) => isStillVerified(context),
    nothingToPreflight: ({ context }) =>
      context.bounce !== null || context.version.criteria.every((criterion) => criterion.kind !== 'automated'),
    specCleared: ({ context }) => !context.version.hasSpecValidators || context.specCleared === specKey(context),
    halted: ({ context }) => context.halt !== null,
    doneOnTarget: ({ context }) => context.bounce === null && isDoneOnTarget(context),
    workAwaitsJudgement: ({ context }) => awaitsJudgement(context),
    external: ({ context }) => context.version.external,
    holdsLease: ({ context, event }) => event.type === 'hand_in' && holdsLease(context, event.key, event.at),
    landOnly: ({ context }) => context.landOnly,
    mayWait: ({ context }) => context.interruptions < MAX_INTERRUPTIONS,
    inCheckout: ({ context }) => !context.version.isolated,
    needsReview: ({ context: { version, pendingReview } }) =>
      version.delivery === 'merge' && version.target === version.base && pendingReview.length > 0,
    hasTrain: ({ context: { version, mergedByHand } }) =>
      mergedByHand || version.delivery === 'merge' || version.target !== version.base,
    landedEmpty: ({ event }) => event.type === 'landed' && event.landing.empty,
    landedOnBase: ({ event }) => event.type === 'landed' && event.landing.onBase,
    cancelRequested: ({ context }) => context.cancelRequested,
    mayRework: ({ context: { bounce, reworks, version, landOnly } }) =>
      (bounce?.outcome === 'merge_conflict_escalated' || bounce?.outcome === 'gate_failed') &&
      reworks < version.limits.reworks &&
      !landOnly,
    notBlind: ({ context, event }) => event.type === 'retry' && !isBlindRetry(context, event),
    notLanded: ({ context }) => context.landing === null,
    onIntegrationBranch: ({ context }) => context.landing?.onBase === false,
    mayLand: ({ context }) => context.landing === null && context.plan === null,
    proceeds: ({ event }) => event.type === 'authorize' && event.decision === 'proceed',
    signsReview: ({ context, event }) =>
      event.type === 'authorize' && event.decision === 'proceed' && context.pendingReview.length > 0,
  },
  actions: {
    record: enqueueActions(({ context, event, enqueue }) => apply(enqueue, record(context, event))),
    recordStop: enqueueActions(({ context, event, enqueue }) => {
      assertEvent(event, 'captured');
      apply(enqueue, recordStop(context, event));
    }),
    startAttempt: assign(({ context }) => ({ attempts: context.attempts + 1, waiting: null, fixedByHand: false })),
    dropWork: assign({ work: null, conflicts: [], hookRejection: null }),
    coderFailed: enqueueActions(({ context, event, enqueue }) => {
      assertEvent(event, 'fault');
      const ending = { kind: 'fault', fault: event.fault } as const;
      apply(enqueue, record(context, { type: 'coded', ending, checkpoint: null, at: event.at }));
    }),
    interruptCoder: assign({ ending: { kind: 'lost' } }),
    openExecution: enqueueActions(({ context, event, enqueue }) => {
      assertEvent(event, 'claim');
      apply(enqueue, openExecution(context, event));
    }),
    closeExecution: enqueueActions(({ context, event, enqueue }) => apply(enqueue, closeExecution(context, event))),
    takeBack: enqueueActions(({ context, event: { at }, enqueue }) => {
      apply(enqueue, record(context, { type: 'coded', ending: { kind: 'lost' }, checkpoint: null, at }));
    }),
    noteLimit: assign(({ context, event }, resume: 'judgingSpec' | 'judging') => {
      assertEvent(event, 'limited');
      return { waiting: { until: event.until, resume }, interruptions: context.interruptions + 1 };
    }),
    endWait: assign({ waiting: null }),
    haltAsResolved: assign(({ context, event }) => {
      const resolved = resolution(context, event);
      return { halt: resolved.to === 'halt' ? resolved.halt : null };
    }),
    haltForLimit: assign(({ context }) => ({
      halt: halt(
        'validator_error',
        context.work ? 'post' : 'pre',
        'usage_limit',
        'The judge stays over its usage limit.',
      ),
    })),
    haltForLostWork: assign({
      halt: halt('environment_error', 'post', 'nothing_to_land', 'The work is gone or conflicts. Retry the task.'),
    }),
    haltForReview: assign(({ context: { pendingReview, judgement } }) => ({
      halt: reviewHalt(pendingReview, judgement ? [...judgement.gates, ...judgement.validators] : []),
    })),
    countHalt: enqueueActions(({ context, event, enqueue }) => {
      if (context.halt) apply(enqueue, countHalt(context, context.halt, event.at));
    }),
    verify: assign(({ context }) => ({ ...verify(context), streak: null })),
    board: enqueueActions(({ context, enqueue }) => apply(enqueue, board(context))),
    leaveTrain: enqueueActions(({ context, enqueue }) => {
      enqueue.assign({ cancelRequested: true });
      enqueue.emit(tell('train', context.version.target, { type: 'withdraw', id: context.id }));
    }),
    rework: enqueueActions(({ context, enqueue }) => apply(enqueue, rework(context))),
    restoreVerifiedWork: assign(({ context }) => ({ work: context.verified?.work ?? context.work, conflicts: [] })),
    auditUnmerged: emit(({ context }) => audit('task_unmerged', { ...context.bounce, branch: context.work?.branch })),
    rerun: enqueueActions(({ context, event, enqueue }) => {
      assertEvent(event, ['retry', 'reopen', 'land']);
      apply(enqueue, rerun(context, event));
    }),
    proceed: enqueueActions(({ context, event, enqueue }) => {
      assertEvent(event, 'authorize');
      apply(enqueue, proceed(context, event.jobId));
    }),
    overrule: enqueueActions(({ context, enqueue }) => apply(enqueue, overrule(context))),
    signReview: assign({ pendingReview: [], owedReview: [] }),
    forgetWork: assign(({ context }) => ({ halt: null, verified: null, pendingReview: context.owedReview })),
  },
});
