import type { Effect, EffectRun } from '../runtime.js';

/** Work that has begun is finished before new work of the same rank starts. */
const BEGUN = 0.5;

export function acquireSlot({ runtime, id, context, signal }: EffectRun<'task'>): Promise<void> {
  const { limits } = runtime.engine.store.blob('task', context.version.blob).setup.protocol;
  const priority = (context.identity.plan?.rank ?? 1) + (context.work.start ? BEGUN : 0);
  return runtime.coders.acquire(id, { limit: limits.concurrency, priority }, signal);
}

export const takeSlot: Effect<'task'> = async (run) => {
  await acquireSlot(run);
  return { type: 'slot.granted' };
};
