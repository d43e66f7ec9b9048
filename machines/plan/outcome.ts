import { planExitCode, type Outcome } from '../outcome.js';
import type { JobStatus } from '../schemas.js';
import type { Standing } from '../states.js';
import type { PlanContext } from './context.js';
import { unsignedReviews } from './rules.js';
import { blockersIn, nodeStatus } from './schedule.js';

const PLAN_STATUSES: Record<string, JobStatus> = {
  completed: 'completed',
  stopped: 'failed',
  unmerged: 'unmerged',
  cancelled: 'cancelled',
};

export const planStatus = (state: string): JobStatus => PLAN_STATUSES[state] ?? 'running';

export function planOutcome({ state, context }: Standing<PlanContext>): Outcome {
  const { version, nodes, delivery, bounce } = context;
  const status = planStatus(state);
  const holdsWork = status === 'running' || nodes.some(({ task }) => task?.status === 'completed');
  const blockedBy = blockersIn(nodes);
  const landed = status === 'completed';
  return {
    status,
    exitCode: planExitCode(status),
    attempts: null,
    halt: context.halt,
    delivery: {
      landed,
      outcome: landed
        ? 'merged'
        : (bounce?.outcome ?? (delivery?.outcome === 'merged' ? null : delivery?.outcome) ?? null),
      branch: (landed ? version?.base : holdsWork ? version?.target : null) ?? null,
      commit: delivery?.commit ?? null,
      base: version?.base ?? null,
      url: delivery?.url ?? null,
      detail: bounce?.detail ?? null,
      pending_review: unsignedReviews(context),
    },
    criteria: [],
    tasks: nodes.map((node) => ({
      name: node.name,
      taskId: node.task?.taskId ?? null,
      jobId: node.task?.jobId ?? null,
      status: nodeStatus(node),
      blockedBy: blockedBy(node),
      ...(node.undone && { undone: node.undone }),
    })),
  };
}
