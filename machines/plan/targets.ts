// Which branch a plan builds on, and what keeps it from moving to another.
import { commandLine, type Why } from '../moves.js';
import type { DeliveryMode } from '../schemas.js';
import type { Destination, Outline, PlanContext, PlanVersion } from './context.js';
import { awaitsPerson } from './rules.js';

type Branches = Pick<PlanVersion, 'base' | 'target'>;

/** What the rules need to know of a run that is asked for. */
export interface WantedRun {
  version: Branches;
  outline: Pick<Outline, 'name'>[];
  reset: boolean;
}

/** The base under `merge`; otherwise the integration branch of the last run on this base, or else the `fresh` one. */
export function targetOf(base: string, delivery: DeliveryMode, fresh: string, last?: Branches | null): string {
  if (delivery === 'merge') return base;
  return last && last.target !== last.base && last.base === base ? last.target : fresh;
}

export const hasIntegrationBranch = ({ version }: PlanContext): boolean => version?.target !== version?.base;

/** A task that is retried by itself must still end up where its plan looks for it. */
export function deliversTo({ version }: PlanContext, { base, target, delivery }: Destination): boolean {
  return base === version?.base && target === version.target && (target !== base || delivery === 'merge');
}

/** The first task that a person must sign before the branch may land: one of the plan's own, or of the `others` on it. */
export function firstUnsigned({ nodes }: PlanContext, others: string[]): string | undefined {
  return nodes.find(({ task }) => task?.pendingReview.length && !task.landed)?.task?.taskId ?? others[0];
}

function settleFirst(taskId: string, message: string, otherwise: string): Why {
  const hint = `${otherwise}, or have a person settle it with \`signalbox authorize ${taskId}\`.`;
  return { code: 'awaiting_authorization', message, hint, about: { task: taskId } };
}

/** What an earlier run has left that stands in the way of this one, if anything does. */
export function whyNotRunnable(
  plan: PlanContext,
  { version: { base, target }, outline, reset }: WantedRun,
): Why | null {
  const { name, version: last, nodes } = plan;
  // Removing or renaming an escalated task would be a way round the person who is to decide.
  const names = new Set(outline.map((task) => task.name));
  const dropped = nodes.find((node) => awaitsPerson(node) && !names.has(node.name));
  if (dropped?.task) {
    const message = `${dropped.name} waits for a person's decision, and the plan no longer has a task of that name.`;
    return settleFirst(dropped.task.taskId, message, 'Put it back');
  }
  if (!last || (last.base === base && last.target === target)) return null;

  // A person's `proceed` would send this task to the old branch, where the new run never looks.
  const stranded = nodes.find(awaitsPerson);
  if (stranded?.task) {
    const message = `${stranded.name} waits for a person's decision on ${last.target}, and this run would build on ${target}.`;
    return settleFirst(stranded.task.taskId, message, "Keep the plan's base and delivery");
  }
  // These would count as done although the new target lacks their work.
  const leftBehind = nodes.some(({ task }) => task?.status === 'completed' && (!task.landed || last.base !== base));
  if (reset || !leftBehind) return null;
  return {
    code: 'target_changed',
    message: `The plan's finished tasks are on ${last.target}, and this run would build on ${target}.`,
    hint: `Keep its base and delivery, land it first with \`${commandLine('land', name)}\`, or start over with --reset.`,
    about: { plan: name },
  };
}
