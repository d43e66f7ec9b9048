import { currentJob } from '../../../../machines/task/context.js';
import type { Setup } from '../../../store/blobs.js';
import { FaultError } from '../../../system/errors.js';
import type { EffectRun } from '../../runtime.js';

/** Throws once the top-level job has spent its budget. Call it before each paid call. */
export function assertWithinBudget(
  { runtime: { engine }, context, usage }: EffectRun<'task'>,
  { protocol }: Setup,
): void {
  const budget = protocol.limits.budget_usd;
  if (budget === null) return;
  const { spend } = engine.context('job', engine.context('job', currentJob(context)).rootId);
  const spent = usage.reduce((sum, { cost }) => sum + (cost ?? 0), spend.usd);
  if (spent < budget) return;
  const hint = `This job has spent $${spent.toFixed(2)} of limits.budget_usd ($${budget}). A retry is a new job with a new budget.`;
  throw new FaultError('budget_exhausted', hint);
}
