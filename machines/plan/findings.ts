// What follows from the check at a plan's end.
import { halt, warning } from '../halts.js';
import { tell } from '../messages.js';
import type { Update } from '../naming.js';
import type { Asker, Criterion, Halt, ValidatorResult } from '../schemas.js';
import type { PlanContext, PlanEvent, PlanNode, Undone } from './context.js';

const MOST_UNDONE_NAMED = 20;

export const MEND_OR_MARK =
  'Add a task that mends it, and run the plan again. If it need not last, a person can mark it [once] and run the plan.';

/** Whether a criterion must hold at the plan's end. Once it was found undone, only a person's run lets `[once]` excuse it. */
export const mustLast = ({ undone = [] }: PlanNode, { id, once }: Criterion, by: Asker | undefined): boolean =>
  !once || (by !== 'person' && undone.some((result) => result.id === id));

function concernOf({ name, text, result, by }: Undone): ValidatorResult {
  const cause = by
    ? `was undone by ${by.commit.slice(0, 12)} (${by.subject})`
    : 'no longer holds, and the commit that undid it was not found';
  const failures = result.failures.map(({ hint, output }) => `[${hint}]\n${output}`);
  return warning(`${name}/criterion:${result.id}`, [`"${text}" of ${name} ${cause}.`, ...failures].join('\n'));
}

function haltOfUndone(undone: Undone[]): Halt | null {
  if (undone.length === 0) return null;
  const hint = `A finished task's criterion fails on the final tree. ${MEND_OR_MARK}`;
  return halt('escalate', 'post', 'criterion_undone', hint, undone.slice(0, MOST_UNDONE_NAMED).map(concernOf));
}

export function takeFindings(
  plan: PlanContext,
  { removed, undone }: Extract<PlanEvent, { type: 'confirmed' }>,
): Update<Partial<PlanContext>> {
  const nodes = plan.nodes.map((node): PlanNode => {
    const results = undone.flatMap(({ name, result }) => (name === node.name ? result : []));
    const isRemoved = removed.some(({ name }) => name === node.name);
    return {
      ...node,
      undone: results.length > 0 ? results : undefined,
      // The task's own report comes after the plan's job has ended, which must not end with it as completed.
      task: node.task && isRemoved ? { ...node.task, status: 'blocked', escalated: true, landed: false } : node.task,
    };
  });
  const say = removed.flatMap(({ name, branch, work }) => {
    const task = plan.nodes.find((node) => node.name === name)?.task;
    return task ? tell('task', task.taskId, { type: 'removed', branch, work }) : [];
  });
  return { set: { nodes, halt: haltOfUndone(undone) }, say };
}
