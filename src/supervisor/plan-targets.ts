import type { PlanContext } from '../../machines/plan/context.js';
import { droppedEscalations, strandedEscalation, wouldStrand } from '../../machines/plan/rules.js';
import { freeBranchName } from '../git/branches.js';
import type { Git } from '../git/git.js';
import type { FrozenPlan } from '../store/frozen.js';
import { Refusal } from '../system/errors.js';
import { shellQuote } from '../system/text.js';

/** A free name for the integration branch of a plan or a queue. */
export function integrationBranch(git: Git, kind: 'plan' | 'queue', name: string): Promise<string> {
  return freeBranchName(git, `signalbox/${kind}/${name.replace(/[^\p{L}\p{N}_.-]+|\.{2,}|\.(lock)?$/gu, '-')}`);
}

/** The base under `merge`; otherwise the integration branch of the last run on this base, or else a `fresh` one. */
export function targetOf(base: string, fresh: string | null, last?: { base: string; target: string } | null): string {
  if (fresh === null) return base;
  return last && last.target !== last.base && last.base === base ? last.target : fresh;
}

/** What an earlier run has left that stands in the way of this one, if anything does. */
export function whyNotRunnable(
  stored: PlanContext,
  { plan, setup }: Pick<FrozenPlan, 'plan' | 'setup'>,
  target: string,
  reset = false,
): Refusal | null {
  const [dropped] = droppedEscalations(stored, plan.tasks);
  if (dropped?.task) {
    const { taskId } = dropped.task;
    const message = `${dropped.name} waits for a person's decision, and the plan no longer has a task of that name.`;
    const hint = `Put it back, or have a person settle it with \`signalbox authorize ${taskId}\`.`;
    return new Refusal('awaiting_authorization', message, hint, { task: taskId });
  }
  const stranded = strandedEscalation(stored, setup.base, target);
  if (stranded?.task) {
    const { taskId } = stranded.task;
    const message = `${stranded.name} waits for a person's decision on ${stored.version?.target}, and this run would build on ${target}.`;
    const hint = `Keep the plan's base and delivery, or have a person settle it with \`signalbox authorize ${taskId}\`.`;
    return new Refusal('awaiting_authorization', message, hint, { task: taskId });
  }
  if (reset || !wouldStrand(stored, setup.base, target)) return null;
  const message = `The plan's finished tasks are on ${stored.version?.target}, and this run would build on ${target}.`;
  const hint = `Keep its base and delivery, land it first with \`signalbox land ${shellQuote(stored.name)}\`, or start over with --reset.`;
  return new Refusal('target_changed', message, hint, { plan: stored.name });
}

export function queueNotFound(name: string): Refusal {
  const hint = `Make it with \`signalbox queue create ${shellQuote(name)}\`; \`signalbox queue\` lists the queues.`;
  return new Refusal('queue_not_found', `There is no queue ${name}.`, hint);
}
