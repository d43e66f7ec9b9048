import { setTimeout as delay } from 'node:timers/promises';
import type { Effect } from '../runtime.js';

/** Timers stand still while a machine sleeps, so the clock is asked again and again. */
export async function sleepUntil(until: number, signal: AbortSignal): Promise<void> {
  while (Date.now() < until) await delay(Math.min(until - Date.now(), 5000), undefined, { signal });
}

export const sleep: Effect<'task'> = async ({ context, signal }) => {
  await sleepUntil(context.run.waiting?.until ?? 0, signal);
  return { type: 'woke' };
};
