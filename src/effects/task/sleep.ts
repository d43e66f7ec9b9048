import { setTimeout as delay } from 'node:timers/promises';
import type { Effect } from '../runtime.js';

/** Timers stand still while a laptop sleeps, so this checks the clock every few seconds. */
export async function sleepUntil(until: number, signal: AbortSignal): Promise<void> {
  while (Date.now() < until) await delay(Math.min(until - Date.now(), 5000), undefined, { signal });
}

export const sleep: Effect<'task'> = async ({ context, signal }) => {
  await sleepUntil(context.run.waiting?.until ?? 0, signal);
  return { type: 'woke' };
};
