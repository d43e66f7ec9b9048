// From the start of a run to its first attempt.
import { haltOfSpec } from '../../halts.js';
import { verdictOf } from '../../verdict.js';
import type { TaskContext } from '../context.js';
import type { EventOf } from '../events.js';
import { lastVerdict } from './judgement.js';
import { blockedAfter } from './objections.js';
import type { TaskUpdate } from './update.js';

export const specKey = ({ version }: TaskContext): string => `${version.digests.spec}:${version.digests.rules}`;

export function takePrepared(task: TaskContext, event: EventOf<'prepared'>): TaskUpdate {
  const { start, work, conflicts, source } = event;
  // What the hook said was about the coder's work, and not about what a person has made of it since.
  const hookRejection = event.hookRejection ?? (source === 'coder' ? task.work.hookRejection : null);
  return { set: { work: { start, saved: work, conflicts, source, hookRejection, worktree: null } } };
}

export function takePreflight({ memory, version }: TaskContext, { criteria }: EventOf<'preflighted'>): TaskUpdate {
  const red = criteria.some((criterion) => criterion.passed === false);
  const redUnder = red ? [...new Set([...memory.redUnder, version.digests.instructions])] : memory.redUnder;
  return { set: { run: { preflight: criteria }, memory: { redUnder } } };
}

export function takeSpecVerdict(task: TaskContext, { results }: EventOf<'spec.judged'>): TaskUpdate {
  const verdict = verdictOf([], results, task.version.policy);
  const blockedBy = blockedAfter(task, results);
  if (verdict === 'pass') return { set: { memory: { blockedBy, specCleared: specKey(task) } } };
  return { set: { memory: { blockedBy }, run: { halt: haltOfSpec(verdict, results) } } };
}

export function isStillVerified({ run: { goal }, work, version }: TaskContext): boolean {
  const { saved, verified, source } = work;
  return (
    (goal === 'deliver' || goal === 'land') &&
    verified !== null &&
    saved !== null &&
    (source === 'merged_by_hand' || verified.work.tree === saved.tree) &&
    verified.spec === version.digests.spec &&
    verified.rules === version.digests.rules
  );
}

/** The criteria hold on the target, and once did not: someone else has done this task. */
export function isDoneOnTarget(task: TaskContext): boolean {
  const { run, memory, version, work } = task;
  const green = run.preflight.length > 0 && run.preflight.every((criterion) => criterion.passed !== false);
  const wasRed = memory.redUnder.includes(version.digests.instructions);
  // Work that nobody rejected is not dropped in favour of what happens to be on the target.
  const wasRejected = lastVerdict(task) === 'blocker' && work.source !== 'fixed_by_hand' && work.verified === null;
  return green && wasRed && (work.saved === null || wasRejected);
}

export function awaitsJudgement({ run: { goal, acceptedAsIs }, work }: TaskContext): boolean {
  if (work.saved) return work.conflicts.length === 0 && (goal !== 'code' || work.source === 'fixed_by_hand');
  // If the work has merely vanished, the target's green criteria must not pass for it.
  return goal !== 'code' && (acceptedAsIs !== null || (goal === 'judge' && work.source === 'merged_by_hand'));
}
