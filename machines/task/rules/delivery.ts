// From a pass to the target, and back to the coder when it bounces.
import { halt } from '../../halts.js';
import { audit, tell } from '../../messages.js';
import type { Member } from '../../train/context.js';
import { currentJob, lastJudgement, type TaskContext } from '../context.js';
import type { EventOf } from '../events.js';
import { withoutReceipt } from './attempts.js';
import { blockedByTrain } from './objections.js';
import { reviewsOfWork } from './reviews.js';
import type { TaskUpdate } from './update.js';

/** Remembers that the work has passed, and under what. */
export function verify(task: TaskContext): TaskUpdate {
  const { saved } = task.work;
  const judgement = lastJudgement(task);
  if (!saved || !judgement) return {};
  const { spec, rules } = task.version.digests;
  const passedTree = judgement.coversTrain ? judgement.tree : null;
  const verified = { work: saved, spec, rules, passedTree, reviews: reviewsOfWork(task) };
  return { set: { work: { verified }, memory: { streak: null } } };
}

export function board(task: TaskContext): TaskUpdate {
  const { version } = task;
  const { saved, verified } = task.work;
  if (!saved) return {};
  const member: Member = {
    kind: 'task',
    id: task.identity.id,
    jobId: currentJob(task),
    commit: saved.commit,
    start: saved.start,
    branch: saved.branch,
    base: version.base,
    blob: version.blob,
    rules: version.digests.train,
    passedTree: verified?.passedTree ?? null,
  };
  return { say: [tell('train', version.target, { type: 'board', member })] };
}

export function takeBounce(task: TaskContext, { bounce }: EventOf<'bounced'>): TaskUpdate {
  const blockedBy = bounce.outcome === 'gate_failed' ? blockedByTrain(task) : task.memory.blockedBy;
  return { set: { delivery: { bounce }, memory: { blockedBy } } };
}

/** Someone may have meant to take the work out, so only a person puts it back. */
export function takeRemoval(_: TaskContext, { branch, work }: EventOf<'removed'>): TaskUpdate {
  const remedy = work
    ? `The work is kept on ${work.branch}. A person lands it again with \`signalbox authorize\`.`
    : 'Git no longer has the work. A person has it written again with `signalbox authorize`.';
  const hint = `This task landed, but ${branch} no longer holds its change. ${remedy} To do without it, abandon it and delete it from the plan.`;
  return {
    set: {
      run: { halt: halt('escalate', 'post', 'work_removed', hint) },
      work: { saved: work },
      delivery: { landing: null },
    },
  };
}

export function mayRework({ delivery: { bounce }, run, version }: TaskContext): boolean {
  const coderCanMendIt = bounce?.outcome === 'merge_conflict_escalated' || bounce?.outcome === 'gate_failed';
  return coderCanMendIt && run.reworks < version.limits.reworks && run.goal !== 'land';
}

/** The coder gets fresh attempts, and is told of the bounce rather than of the pass before it. */
export function rework(task: TaskContext): TaskUpdate {
  const { receipt, earlier } = withoutReceipt(task);
  return {
    set: {
      run: { goal: 'code', reworks: task.run.reworks + 1, attemptsBefore: task.ledger.attempts },
      attempt: { receipt, judgement: null, earlier: { ...earlier, judgement: null } },
    },
    say: [audit('task_reworked', { outcome: task.delivery.bounce?.outcome })],
  };
}
