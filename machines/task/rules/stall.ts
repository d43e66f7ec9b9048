import { objections } from '../../verdict.js';
import type { Judgement, Stall, TaskContext } from '../context.js';

const MOST_FAILURE_CHARS = 4000;

/** The first stall is remembered, across retries, until the work passes. */
export function stallOf(task: TaskContext, judgement: Judgement, previousFailure: string | null): Stall | null {
  const failed = objections([...judgement.gates, ...judgement.validators]);
  if (task.stall || judgement.signature !== previousFailure || failed.length === 0) return task.stall;
  const failure = failed.map(({ validator_id: id, justification }) => `${id}: ${justification}`).join('\n');
  const { signature, tree } = judgement;
  return { signature, tree, failure: failure.slice(0, MOST_FAILURE_CHARS), blob: task.version.blob, advice: null };
}

/** The failed `grep` and `no-grep` hints, which are all that `heal` can correct. */
export function failedSearches({ judgement }: TaskContext): { criterion: string; hint: string }[] {
  return (judgement?.criteria ?? []).flatMap(({ id, failures }) =>
    failures.flatMap(({ hint }) => (/^\s*(no-)?grep\s*:/i.test(hint) ? { criterion: id, hint } : [])),
  );
}

/** What to do about work that was rejected, in the light of its diagnosis. */
export function blockerHint(task: TaskContext): string {
  const { diagnosis, plan } = task;
  switch (diagnosis?.cause) {
    case 'hint': {
      const healable = plan && failedSearches(task).length > 0;
      const byHand = plan
        ? 'Correct it in the plan, and run that again.'
        : 'Run the task again with a corrected check.';
      return `A check looks misaimed: ${diagnosis.explanation} ${healable ? `Run \`signalbox heal ${plan.name}\`.` : byHand}`;
    }
    case 'spec':
      return `The spec looks wrong: ${diagnosis.explanation} Retry with a corrected spec.`;
    case 'code':
      return `The code looks wrong: ${diagnosis.explanation} Retry with guidance, or fix it by hand.`;
    default:
      return 'Read what failed, then retry with guidance or a corrected spec.';
  }
}
