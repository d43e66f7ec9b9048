import type { ValidatorResult } from '../../schemas.js';
import { objections } from '../../verdict.js';
import { lastJudgement, type TaskContext } from '../context.js';
import type { EventOf } from '../events.js';
import type { Judgement, Stall } from '../parts.js';
import type { TaskUpdate } from './update.js';

const MOST_FAILURE_CHARS = 4000;

/** What is remembered of two attempts that were judged alike. Two that passed are no stall. */
export function stallOf(task: TaskContext, judgement: Judgement, results: ValidatorResult[]): Stall | null {
  const failed = objections(results);
  if (failed.length === 0) return null;
  const failure = failed.map(({ validator_id: id, justification }) => `${id}: ${justification}`).join('\n');
  const { signature, tree } = judgement;
  return { signature, tree, failure: failure.slice(0, MOST_FAILURE_CHARS), blob: task.version.blob, advice: null };
}

export function takeDiagnosis({ memory: { stall } }: TaskContext, { diagnosis }: EventOf<'diagnosed'>): TaskUpdate {
  const advice = diagnosis?.cause === 'code' ? diagnosis.guidance : null;
  return { set: { run: { diagnosis }, memory: { stall: stall && { ...stall, advice } } } };
}

/** The failed `grep` and `no-grep` hints, which are all that `heal` can correct. */
export function failedSearches(task: TaskContext): { criterion: string; hint: string }[] {
  return (lastJudgement(task)?.criteria ?? []).flatMap(({ id, failures }) =>
    failures.flatMap(({ hint }) => (/^\s*(no-)?grep\s*:/i.test(hint) ? { criterion: id, hint } : [])),
  );
}

/** What to do about work that was rejected, in the light of its diagnosis. */
export function blockerHint(task: TaskContext): string {
  const { diagnosis } = task.run;
  const { plan } = task.identity;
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
