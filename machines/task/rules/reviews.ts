// What a person must sign before work that passed may reach the base.
import { halt, PERSON_DECIDES, warning } from '../../halts.js';
import type { Halt, ValidatorResult } from '../../schemas.js';
import { lastJudgement, type TaskContext } from '../context.js';
import type { Review } from '../parts.js';
import type { TaskUpdate } from './update.js';

export function describeReview(review: Review): string {
  return review.reason === 'unchecked'
    ? 'Nothing checked this work: it has no automated criterion, test or validator.'
    : `Manual criterion ${review.id}: ${review.text}`;
}

/** The reviews that the work of the last judgement needs. */
export function reviewsOfWork(task: TaskContext): Review[] {
  const manual = task.version.criteria.filter((criterion) => criterion.manual);
  return [
    ...(lastJudgement(task)?.checked === false ? [{ reason: 'unchecked' } as const] : []),
    ...manual.map(({ id, text }) => ({ reason: 'manual_criteria', id, text }) as const),
  ];
}

/** The owed reviews and these, each once. */
export function withOwed({ memory }: TaskContext, reviews: Review[]): Review[] {
  return [...new Map([...memory.owedReviews, ...reviews].map((review) => [describeReview(review), review])).values()];
}

export const pendingReviews = (task: TaskContext): Review[] => withOwed(task, task.work.verified?.reviews ?? []);

export function haltForReviews(reviews: Review[], results: ValidatorResult[]): Halt {
  const reason = reviews.some((review) => review.reason === 'unchecked') ? 'unchecked' : 'manual_criteria';
  const concerns = reviews.map((review) => warning('review', describeReview(review)));
  return halt('escalate', 'post', reason, PERSON_DECIDES, [...results, ...concerns]);
}

export const isReviewHalt = ({ run }: TaskContext): boolean =>
  run.halt?.reason === 'manual_criteria' || run.halt?.reason === 'unchecked';

export function signReviews({ work: { verified } }: TaskContext): TaskUpdate {
  return { set: { memory: { owedReviews: [] }, work: { verified: verified && { ...verified, reviews: [] } } } };
}
