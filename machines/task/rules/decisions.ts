// What a person's decision on an escalation does. `proceed` accepts a concern, never a failed gate or a missing verdict.
import { halt } from '../../halts.js';
import { lastJudgement, newTaskRun, type Goal, type TaskChanges, type TaskContext } from '../context.js';
import type { EventOf } from '../events.js';
import { withoutEnding, withoutReceipt } from './attempts.js';
import { blockedByPerson } from './objections.js';
import { specKey } from './preparation.js';
import { isReviewHalt } from './reviews.js';
import type { TaskUpdate } from './update.js';

/** The run that a decision starts. It goes on to where the run before it was going. */
function goOn(task: TaskContext, { jobId }: EventOf<'authorize'>, goal: Goal): TaskChanges {
  const { identity, ledger, run } = task;
  const { verified } = task.work;
  return {
    identity: { jobs: [...identity.jobs, jobId] },
    memory: { streak: null },
    // Time has passed since the work was judged, so it goes through the train's gates again.
    work: { verified: verified && { ...verified, passedTree: null } },
    run: newTaskRun({
      goal: run.goal === 'land' ? 'land' : goal,
      by: 'person',
      destination: run.destination,
      // Should the tree have changed, the decision is void and the new tree is judged, with no attempts added.
      attemptsBefore: goal === 'deliver' ? run.attemptsBefore : ledger.attempts,
      reworks: run.reworks,
    }),
    attempt: withoutReceipt(task),
    delivery: { bounce: null },
  };
}

export function acceptSpec(task: TaskContext, event: EventOf<'authorize'>): TaskUpdate {
  const { run, ...rest } = goOn(task, event, task.run.goal);
  const memory = { streak: null, specCleared: specKey(task) };
  return { set: { ...rest, memory, run: { ...run, attemptsBefore: task.ledger.attempts } } };
}

/** The person was shown the concerns about an orchestrator's rerun, and so settles those too. */
export function proceed(task: TaskContext, event: EventOf<'authorize'>, goal: Goal): TaskUpdate {
  return { set: { ...goOn(task, event, goal), memory: { streak: null, changedGates: [], refusedTree: null } } };
}

/** The work that a person signs has passed as it is, so the train need not test that tree again. */
export function proceedAsSigned(task: TaskContext, event: EventOf<'authorize'>): TaskUpdate {
  return { set: { ...proceed(task, event, 'deliver').set, work: task.work } };
}

/** With nothing to land, the target is judged again, and the decision holds if that ends as the person saw it. */
export function acceptAsIs(task: TaskContext, event: EventOf<'authorize'>): TaskUpdate {
  const { tree = '', signature = '' } = lastJudgement(task) ?? {};
  const { set } = proceed(task, event, 'judge');
  return { set: { ...set, run: { ...set?.run, acceptedAsIs: { tree, signature, signed: isReviewHalt(task) } } } };
}

export function refuse(task: TaskContext): TaskUpdate {
  const { phase = 'post', validator_results: results } = task.run.halt ?? {};
  const hint = 'A person reviewed the concern and refused the work. Retry with guidance or a corrected spec.';
  const refusedTree = phase === 'post' ? (lastJudgement(task)?.tree ?? null) : null;
  return {
    set: {
      run: { halt: halt('blocker', phase, 'halted_by_person', hint, results) },
      attempt: withoutEnding(task.attempt.earlier),
      memory: { blockedBy: blockedByPerson(task), refusedTree },
    },
  };
}
