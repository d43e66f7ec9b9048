import { haltOfFault, haltOfSpec } from '../../halts.js';
import { audit, tell, type Update } from '../../messages.js';
import type { Halt } from '../../schemas.js';
import { verdictOf } from '../../verdict.js';
import { currentJob, type TaskContext, type TaskEvent } from '../context.js';
import { reviewReasons } from './judgement.js';
import { blockedAfter, blockedByTrain } from './objections.js';
import { stallOf } from './stall.js';

type TaskUpdate = Update<TaskContext>;

export const specKey = ({ version }: TaskContext): string => `${version.digests.spec}:${version.digests.rules}`;

/** Takes the result of an effect into the context. Where the task goes next is for the machine to say. */
export function record(task: TaskContext, event: TaskEvent): TaskUpdate {
  switch (event.type) {
    case 'prepared': {
      const { start, work, conflicts, fixedByHand, mergedByHand = false } = event;
      const hookRejection = fixedByHand ? null : task.hookRejection;
      return {
        set: { start, work, conflicts, fixedByHand, mergedByHand, hookRejection, freshStart: false, worktree: null },
      };
    }
    case 'preflighted': {
      const red = event.criteria.some((criterion) => criterion.passed === false);
      const redUnder = red ? [...new Set([...task.redUnder, task.version.digests.instructions])] : task.redUnder;
      return { set: { preflight: event.criteria, redUnder } };
    }
    case 'spec.judged': {
      const verdict = verdictOf([], event.results, task.version.policy);
      const result = verdict === 'pass' ? { specCleared: specKey(task) } : { halt: haltOfSpec(verdict, event.results) };
      return { set: { ...result, blockedBy: blockedAfter(task, event.results) } };
    }
    case 'offered':
      return { set: { worktree: event.worktree, offeredAt: event.at } };
    case 'hand_in':
      return record(task, { type: 'coded', ending: { kind: 'finished' }, checkpoint: event.checkpoint, at: event.at });
    case 'coded': {
      const { ending, checkpoint, receiptRefusal = null } = event;
      const spent = ending.kind === 'finished' || ending.kind === 'unfinished';
      return {
        set: {
          ending,
          attempts: spent ? task.attempts : task.attempts - 1,
          interruptions: spent ? 0 : task.interruptions + 1,
          waiting: ending.kind === 'usage_limit' ? { until: ending.until, resume: 'coding' } : null,
          // An attempt that ran to its end has moved on from the checkpoint before it.
          checkpoint: checkpoint ?? (ending.kind === 'finished' ? null : task.checkpoint),
          receiptRefusal,
          worktree: null,
          checkpointIsFresh: checkpoint !== null,
          conflicts: ending.kind === 'finished' ? [] : task.conflicts,
        },
      };
    }
    case 'captured': {
      const { work, hookRejection, changedFiles } = event;
      const fromGit = { commit: work?.commit ?? null, changed_files: changedFiles };
      const checkpoint =
        task.checkpoint && task.checkpointIsFresh ? { ...task.checkpoint, ...fromGit } : task.checkpoint;
      return { set: { work, hookRejection, checkpoint, start: work?.start ?? task.start, mergedByHand: false } };
    }
    case 'judged': {
      // Only two attempts of this run can stall: judging old work again is no attempt.
      const previousFailure = task.attempts - task.attemptsBefore > 1 ? (task.judgement?.signature ?? null) : null;
      const stall = stallOf(task, event.judgement, previousFailure);
      const blockedBy = blockedAfter(task, [...event.judgement.gates, ...event.judgement.validators]);
      return { set: { judgement: event.judgement, previousFailure, stall, blockedBy, interruptions: 0 } };
    }
    case 'diagnosed': {
      const { diagnosis } = event;
      const advice = diagnosis?.cause === 'code' ? diagnosis.guidance : null;
      return { set: { diagnosis, stall: task.stall && { ...task.stall, advice } } };
    }
    case 'learned':
      return { set: { stall: null } };
    case 'landed':
      return { set: { landing: event.landing, bounce: null, blockedBy: [] } };
    case 'integrated':
      return { set: { landing: task.landing && { ...task.landing, branch: task.version.base, onBase: true } } };
    case 'bounced': {
      const { bounce } = event;
      return { set: { bounce, blockedBy: bounce.outcome === 'gate_failed' ? blockedByTrain(task) : task.blockedBy } };
    }
    case 'published':
      return { set: { url: event.url, bounce: null } };
    case 'worktree.kept':
      return { set: { worktree: event.path, work: event.work } };
    case 'fault':
      return { set: { halt: haltOfFault(event.fault, task.work ? 'post' : 'pre') } };
    case 'spent':
      return { set: { usage: [...task.usage, event.usage] }, say: [tell('job', currentJob(task), event)] };
    case 'noted':
      return { set: { notes: [...new Set([...task.notes, event.note])] } };
    case 'propose':
      return {
        set: { proposals: [...task.proposals.slice(-9), event.proposal] },
        say: [audit('proposal', { ...event.proposal })],
      };
    default:
      return {};
  }
}

/** A cancel runs no pre-commit hook, so what the hook said of this very work still stands. */
export function recordStop(task: TaskContext, event: Extract<TaskEvent, { type: 'captured' }>): TaskUpdate {
  const stands = event.work?.tree === task.work?.tree ? task.hookRejection : null;
  return record(task, { ...event, hookRejection: event.hookRejection ?? stands });
}

/** The criteria hold on the target, and once did not: someone has done this task. */
export function isDoneOnTarget(task: TaskContext): boolean {
  const green = task.preflight.length > 0 && task.preflight.every((criterion) => criterion.passed !== false);
  const wasRed = task.redUnder.includes(task.version.digests.instructions);
  // Work that nobody rejected is not dropped in favour of what happens to be on the target.
  const { judgement, version } = task;
  const rejected = judgement !== null && verdictOf(judgement.gates, judgement.validators, version.policy) === 'blocker';
  const workStands = task.work !== null && (task.fixedByHand || task.verified !== null || !rejected);
  return green && wasRed && !workStands;
}

/** Work that has vanished leaves nothing to judge: the target's green criteria would pass for it. */
export function awaitsJudgement(task: TaskContext): boolean {
  const { work, conflicts, intent, fixedByHand, landOnly } = task;
  if (work === null) return intent === 'judge' && (task.mergedByHand || task.acceptedAsIs !== null);
  return conflicts.length === 0 && (intent !== 'code' || fixedByHand || landOnly);
}

export function isStillVerified({ intent, verified, work, version, mergedByHand }: TaskContext): boolean {
  return (
    intent === 'deliver' &&
    verified !== null &&
    work !== null &&
    (mergedByHand || verified.work.tree === work.tree) &&
    verified.spec === version.digests.spec &&
    verified.rules === version.digests.rules
  );
}

export function verify(task: TaskContext): Partial<TaskContext> {
  const { work, judgement, version } = task;
  if (!work || !judgement) return {};
  const passedTree = judgement.coversTrain ? judgement.tree : null;
  return {
    verified: { work, spec: version.digests.spec, rules: version.digests.rules, passedTree },
    pendingReview: [...new Set([...task.owedReview, ...reviewReasons(task, judgement)])],
  };
}

export function countHalt(task: TaskContext, halt: Halt, at: number): TaskUpdate {
  const key = `${halt.halt_type}:${halt.phase}`;
  const count = task.streak?.key === key ? task.streak.count + 1 : 1;
  // No earlier pass outlives a blocker, or a retry could deliver without new judgement.
  const revoked = halt.halt_type === 'blocker' ? { verified: null, pendingReview: task.owedReview } : {};
  return {
    set: { streak: { key, count, at }, proposals: [], waiting: null, ...revoked },
    say: [audit('task_halted', { halt_type: halt.halt_type, reason: halt.reason })],
  };
}

export function board(task: TaskContext): TaskUpdate {
  const { work, version, verified } = task;
  if (!work) return {};
  const member = {
    kind: 'task' as const,
    id: task.id,
    jobId: currentJob(task),
    commit: work.commit,
    start: work.start,
    branch: work.branch,
    base: version.base,
    blob: version.blob,
    rules: version.digests.train,
    passedTree: verified?.passedTree ?? null,
  };
  return { say: [tell('train', version.target, { type: 'board', member })] };
}

export function rework(task: TaskContext): TaskUpdate {
  const set = { intent: 'code', reworks: task.reworks + 1, attemptsBefore: task.attempts, judgement: null } as const;
  return {
    set: { ...set, checkpointIsFresh: false },
    say: [audit('task_reworked', { outcome: task.bounce?.outcome })],
  };
}
