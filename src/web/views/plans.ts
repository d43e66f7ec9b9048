import { runPlanMove, type Move } from '../../../machines/moves.js';
import type { Context } from '../../operations/context.js';
import { listPlans } from '../../operations/plans.js';
import type { Damaged } from '../../operations/views/parts.js';
import type { PlanSummary } from '../../operations/views/plan.js';

export interface PlanList {
  /** The one that ran last is first. One that has never run has the move that starts it. */
  plans: (PlanSummary & { next: Move[] })[];
  damaged: Damaged;
}

export async function planList(context: Context): Promise<PlanList> {
  const { plans, damaged } = await listPlans(context);
  const withMoves = plans.map((plan) => ({
    ...plan,
    next: plan.status ? [] : [runPlanMove(plan.plan_name, null, 'It has never run.')],
  }));
  return { plans: withMoves.sort((a, b) => (b.job_id ?? '').localeCompare(a.job_id ?? '')), damaged };
}
