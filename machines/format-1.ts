// Turns a snapshot of format 1 into today's. What comes out is parsed afterwards, so nothing is checked here.

import type { StateValue } from 'xstate';
import { haltReasonOf } from './halt-reasons.js';
import type { JobContext } from './job/context.js';
import type { Kind } from './messages.js';
import type { PlanContext, PlanNode, TaskReport } from './plan/context.js';
import type { QueueEntry } from './queue/context.js';
import type { Fault, Halt, HaltType, Phase } from './schemas.js';
import { stateName } from './states.js';
import type { Snapshot } from './step.js';
import { NO_ATTEMPT, type Attempt, type TaskContext, type TaskRun } from './task/context.js';
import type { Checkpoint, Review, SavedWork, TaskVersion } from './task/parts.js';

type Flat<Part extends keyof TaskContext, Moved extends keyof TaskContext[Part] = never> = Omit<
  TaskContext[Part],
  Moved
>;

/** The flat context of a task. Most of its fields have only moved into a part. */
type OldTask = Flat<'identity'> &
  Flat<'memory', 'owedReviews' | 'streak'> &
  Flat<'work', 'saved' | 'source' | 'verified'> &
  Flat<'run', 'goal' | 'by' | 'destination'> &
  Flat<'attempt', 'receipt' | 'earlier'> &
  Flat<'delivery'> &
  Flat<'ledger'> & {
    version: TaskVersion;
    intent: 'code' | 'judge' | 'deliver';
    freshStart: boolean;
    landOnly: boolean;
    cancelRequested: boolean;
    work: SavedWork | null;
    fixedByHand: boolean;
    mergedByHand: boolean;
    checkpoint: Checkpoint | null;
    checkpointIsFresh: boolean;
    verified: { work: SavedWork; spec: string; rules: string; passedTree: string | null } | null;
    pendingReview: string[];
    owedReview: string[];
    streak: { key: string; count: number; at: number } | null;
  };

type OldPlan = Omit<PlanContext, 'nodes'> & {
  cancelRequested: boolean;
  nodes: (Omit<PlanNode, 'task'> & { task: (Omit<TaskReport, 'escalated'> & { state: string }) | null })[];
};

/** A reason could be any code that an error had. */
const withKnownReason = <Stop extends Halt | Fault | null>(stop: Stop): Stop =>
  stop && { ...stop, reason: haltReasonOf(stop.reason) };

const upgradeEntry = (entry: QueueEntry): QueueEntry =>
  entry.turn ? { ...entry, turn: { ...entry.turn, fault: withKnownReason(entry.turn.fault) } } : entry;

/** A review was kept as the sentence that describes it. */
function reviewOf(sentence: string): Review {
  const [, id, text] = /^Manual criterion (\S+): (.*)$/s.exec(sentence) ?? [];
  return id === undefined || text === undefined ? { reason: 'unchecked' } : { reason: 'manual_criteria', id, text };
}

function upgradeRun(old: OldTask): TaskRun {
  const { attemptsBefore, reworks, interruptions, waiting, preflight, diagnosis, acceptedAsIs } = old;
  // A `land`, and a person's retry after it, were frozen as a version with `delivery: merge`.
  const isLanding = old.version.delivery === 'merge' && old.versions.some(({ cause }) => cause === 'land');
  return {
    goal: old.landOnly ? 'land' : old.intent,
    // Who asked was not kept. Only an orchestrator's run carries these concerns, and they stay in the memory.
    by: old.changedGates.length > 0 || old.refusedTree !== null ? 'orchestrator' : 'person',
    destination: old.landOnly || isLanding ? 'base' : 'own',
    ...{ attemptsBefore, reworks, interruptions, waiting, preflight, diagnosis, acceptedAsIs },
    halt: withKnownReason(old.halt),
  };
}

function upgradeAttempt(old: OldTask, state: string): Attempt {
  const { judgement, checkpoint, receiptRefusal, previousFailure, offeredAt } = old;
  // While a coder worked, the fields still spoke of the attempt before it.
  if (state === 'coding' || state.startsWith('outside.')) {
    const earlier = { wasCutOff: old.ending?.kind === 'unfinished', checkpoint, receiptRefusal, judgement };
    return { ...NO_ATTEMPT, offeredAt, earlier };
  }
  return {
    ending: old.ending?.kind === 'fault' ? { kind: 'fault', fault: withKnownReason(old.ending.fault) } : old.ending,
    receipt: old.checkpointIsFresh ? checkpoint : null,
    ...{ receiptRefusal, judgement, previousFailure, offeredAt },
    earlier: { ...NO_ATTEMPT.earlier, checkpoint: old.checkpointIsFresh ? null : checkpoint },
  };
}

/** Two flags have become states. */
function taskStateOf(old: OldTask, value: StateValue): StateValue {
  const state = stateName(value);
  if (old.freshStart && (state === 'pending' || state === 'preparing')) return 'startingOver';
  return old.cancelRequested && state === 'delivering.onTrain' ? { delivering: 'withdrawing' } : value;
}

function upgradeTask(value: StateValue, old: OldTask): Snapshot<'task'> {
  const { id, plan, jobs, version, redUnder, specCleared, stall, blockedBy, changedGates, refusedTree, proposals } =
    old;
  const { start, worktree, conflicts, hookRejection, verified, bounce, landing, url } = old;
  const { attempts, versions, executions, usage, notes } = old;
  const [type, phase] = (old.streak?.key.split(':') ?? []) as [HaltType, Phase];
  const ownReviews = old.pendingReview.filter((sentence) => !old.owedReview.includes(sentence));
  const context: TaskContext = {
    identity: { id, plan, jobs },
    version,
    memory: {
      ...{ redUnder, specCleared, stall, blockedBy, changedGates, refusedTree, proposals },
      owedReviews: (verified ? old.owedReview : old.pendingReview).map(reviewOf),
      streak: old.streak && { type, phase, count: old.streak.count, at: old.streak.at },
    },
    work: {
      ...{ start, worktree, conflicts, hookRejection },
      saved: old.work,
      source: old.mergedByHand ? 'merged_by_hand' : old.fixedByHand ? 'fixed_by_hand' : 'coder',
      verified: verified && { ...verified, reviews: ownReviews.map(reviewOf) },
    },
    run: upgradeRun(old),
    attempt: upgradeAttempt(old, stateName(value)),
    delivery: { bounce, landing, url },
    ledger: { attempts, versions, executions, usage, notes },
  };
  return { value: taskStateOf(old, value), context };
}

function upgradePlan(value: StateValue, { cancelRequested, ...old }: OldPlan): Snapshot<'plan'> {
  const nodes = old.nodes.map((node): PlanNode => {
    if (!node.task) return { ...node, task: null };
    const { state, ...report } = node.task;
    return { ...node, task: { ...report, escalated: state === 'halted.escalate' } };
  });
  return {
    value: cancelRequested && value === 'updating' ? 'withdrawing' : value,
    context: { ...old, nodes, halt: withKnownReason(old.halt) },
  };
}

function upgradeJob({ origin, outcome, ...job }: JobContext): JobContext {
  const plans = outcome?.plans && { plans: outcome.plans.map(upgradeEntry) };
  return {
    ...job,
    origin: { ...origin, by: origin.via === 'cli' ? 'person' : 'orchestrator' },
    outcome: outcome && { ...outcome, ...plans, halt: withKnownReason(outcome.halt) },
  };
}

/** A snapshot names no format, so an old one is known by its fields. One of today's comes back as it is. */
export function upgradeSnapshot<K extends Kind>(snapshot: Snapshot<K>): Snapshot<K> {
  const { value, context } = snapshot as Snapshot;
  const upgraded = (): Snapshot => {
    if ('intent' in context) return upgradeTask(value, context as unknown as OldTask);
    if ('cancelRequested' in context) return upgradePlan(value, context as unknown as OldPlan);
    if ('origin' in context && !('by' in context.origin)) return { value, context: upgradeJob(context) };
    if ('entries' in context) return { value, context: { ...context, entries: context.entries.map(upgradeEntry) } };
    return snapshot;
  };
  return upgraded() as Snapshot<K>;
}
