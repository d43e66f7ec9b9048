import { UsageLimit } from '../../../work/judge/validators.js';
import type { Effect } from '../../runtime.js';

/** Added to a task's priority, so that finished work gets a check slot before new work does. */
export const JUDGING_FIRST = 1_000_000;

/** Makes the task wait, rather than halt, when its judge is over a usage limit. */
export const orWait =
  (effect: Effect<'task'>): Effect<'task'> =>
  (run) =>
    effect(run).catch((error: unknown) => {
      if (error instanceof UsageLimit) return { type: 'limited', until: error.until };
      throw error;
    });
