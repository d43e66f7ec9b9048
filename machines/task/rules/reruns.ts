import { halt } from '../../halts.js';
import { audit, type Message, type Update } from '../../messages.js';
import { verdictOf } from '../../verdict.js';
import type { TaskContext, TaskEvent } from '../context.js';
import { isReviewHalt } from './judgement.js';
import { blockedByPerson, changedGates } from './objections.js';
import { specKey, verify } from './preparation.js';

type RerunEvent = Extract<TaskEvent, { type: 'retry' | 'reopen' | 'land' }>;

const FAULT_COOL_DOWN_MS = 10 * 60_000;

/** Retrying into the same halt again and again only costs money. */
export function isBlindRetry(task: TaskContext, event: Extract<TaskEvent, { type: 'retry' }>): boolean {
  const { streak, halt: last } = task;
  if (!streak || !last || event.force || event.specReplaced) return false;
  const cooledDown = last.halt_type !== 'blocker' && event.at - streak.at >= FAULT_COOL_DOWN_MS;
  return streak.count > task.version.limits.retries && !cooledDown;
}

function freshRun(task: TaskContext, jobId: string): Partial<TaskContext> {
  return {
    jobs: [...task.jobs, jobId],
    attemptsBefore: task.attempts,
    interruptions: 0,
    cancelRequested: false,
    checkpointIsFresh: false,
    previousFailure: null,
    diagnosis: null,
    waiting: null,
    halt: null,
    acceptedAsIs: null,
    bounce: null,
    preflight: [],
    // What passed in an earlier run goes through the train's gates again.
    verified: task.verified && { ...task.verified, passedTree: null },
  };
}

function firstStep(task: TaskContext, event: RerunEvent): TaskContext['intent'] {
  const sameInstructions = event.version.digests.instructions === task.version.digests.instructions;
  const coderFinished = task.ending?.kind === 'finished' && task.halt?.reason !== 'worker_blocked';
  if (!task.work || !sameInstructions) return 'code';
  if (task.verified?.work.tree === task.work.tree) return 'deliver';
  return coderFinished ? 'judge' : 'code';
}

/** That other criteria were once red shows nothing of these, unless the task was done, or judged with nothing to land. */
function stillRedUnder(task: TaskContext, { version }: RerunEvent): string[] {
  const settled = task.landing !== null || (task.judgement !== null && task.work === null);
  const { spec, instructions } = task.version.digests;
  const criteriaEdited = version.digests.instructions === instructions && version.digests.spec !== spec;
  return criteriaEdited && !settled ? [] : task.redUnder;
}

export function rerun(task: TaskContext, event: RerunEvent): Update<TaskContext> {
  const { version } = event;
  const freshStart = event.type === 'retry' && event.freshStart;
  const specReplaced = event.type === 'retry' && event.specReplaced;
  const changed = changedGates(task, version);
  const owedReview = task.landing ? (task.landing.onBase ? [] : task.pendingReview) : task.owedReview;
  const startsOver = freshStart || task.landing !== null;
  const intent = startsOver ? 'code' : firstStep(task, event);
  const cause = specReplaced ? 'spec_replaced' : event.type;

  const say: Message[] = [];
  if (specReplaced) say.push(audit('spec_replaced', { from: task.version.blob, to: version.blob }));
  if (changed.length > 0) say.push(audit('gate_changed', { gates: changed, via: event.via }));

  const set: Partial<TaskContext> = {
    ...freshRun(task, event.jobId),
    version,
    intent,
    freshStart,
    // A fault or a cancel on the way to judgement does not silence the worker's doubts.
    checkpointIsFresh: task.checkpointIsFresh && intent === 'judge' && task.halt?.halt_type !== 'blocker',
    landOnly: event.type === 'land',
    landing: null,
    reworks: event.type === 'retry' && intent === 'deliver' ? task.reworks : 0,
    redUnder: stillRedUnder(task, event),
    owedReview,
    blockedBy: task.blockedBy.filter((id) => !changed.includes(id)),
    changedGates: event.via === 'mcp' ? [...new Set([...task.changedGates, ...changed])] : [],
    refusedTree: event.via === 'mcp' ? task.refusedTree : null,
  };
  if (version.blob !== task.version.blob)
    set.versions = [...task.versions, { blob: version.blob, cause, at: event.at }];
  if (specReplaced || event.type !== 'retry') set.streak = null;
  if (intent !== 'deliver') Object.assign(set, { verified: null, pendingReview: owedReview });
  // Should this run stop before its coder starts, the next must not take the old work for an answer to new instructions.
  if (intent === 'code' && task.ending?.kind === 'finished') set.ending = null;
  if (startsOver) Object.assign(set, { judgement: null, ending: null, checkpoint: null, hookRejection: null });
  if (task.landing) set.work = null;
  return { set, say };
}

/** A person's `proceed` accepts a concern. It never accepts a failed gate or a missing verdict. */
export function proceed(task: TaskContext, jobId: string): Update<TaskContext> {
  const run = { ...freshRun(task, jobId), streak: null };
  if (task.halt?.phase === 'pre') return { set: { ...run, specCleared: specKey(task) } };

  const resumed = { ...run, changedGates: [], refusedTree: null };
  // Should the tree have changed, the decision is void and the new tree is judged, with no attempts added.
  const delivery = { ...resumed, intent: 'deliver' as const, attemptsBefore: task.attemptsBefore };
  const { judgement, version, work } = task;
  // A review is signed only by a decision that showed it.
  const signed = isReviewHalt(task.halt);
  const signature = signed ? { pendingReview: [], owedReview: [] } : {};
  if (signed && judgement?.changed !== false) return { set: { ...delivery, ...signature, verified: task.verified } };

  const verdict = judgement && verdictOf(judgement.gates, judgement.validators, version.policy);
  const blocked = task.halt?.reason === 'worker_blocked';
  if (blocked || (verdict !== 'pass' && verdict !== 'escalate')) return { set: { ...resumed, intent: 'code' } };
  if (judgement?.changed === false) {
    const acceptedAsIs = { tree: judgement.tree, signature: judgement.signature, signed };
    return { set: { ...resumed, ...signature, intent: 'judge', acceptedAsIs } };
  }
  if (judgement?.tree !== work?.tree) return { set: { ...resumed, intent: 'judge' } };
  return { set: { ...delivery, ...verify(task) } };
}

export function overrule(task: TaskContext): Update<TaskContext> {
  const hint = 'A person reviewed the concern and refused the work. Retry with guidance or a corrected spec.';
  const refused = halt('blocker', task.halt?.phase ?? 'post', 'halted_by_person', hint, task.halt?.validator_results);
  const refusedTree = refused.phase === 'post' ? (task.judgement?.tree ?? null) : null;
  return { set: { halt: refused, ending: null, blockedBy: blockedByPerson(task), refusedTree } };
}
