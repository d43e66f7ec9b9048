import { haltOfFault } from '../halts.js';
import { planExitCode, type Outcome } from '../outcome.js';
import type { JobStatus } from '../schemas.js';
import type { Standing } from '../states.js';
import type { QueueContext } from './context.js';

function statusOf({ state, context: { entries, finished } }: Standing<QueueContext>): JobStatus {
  if (state === 'cancelled') return 'cancelled';
  if (state === 'stopped') return entries.every(({ turn }) => turn?.status === 'unmerged') ? 'unmerged' : 'failed';
  if (state !== 'drained') return 'running';
  return finished.every(({ turn }) => turn?.status === 'completed') ? 'completed' : 'unmerged';
}

export function queueOutcome(queue: Standing<QueueContext>): Outcome {
  const { entries, finished, run } = queue.context;
  const status = statusOf(queue);
  const plans = [...finished, ...entries];
  const fault = entries.find(({ turn }) => turn?.fault)?.turn?.fault;
  const landed = status === 'completed' && finished.length > 0;
  // The plans share one branch, so the last that delivered it speaks for all.
  const last =
    status === 'completed' || status === 'unmerged'
      ? plans.findLast(({ turn }) => landed || turn?.status !== 'completed')?.turn?.delivery
      : null;
  const kept = run?.target !== run?.base && plans.some(({ turn }) => turn?.delivery?.branch === run?.target);
  return {
    status,
    exitCode: planExitCode(status),
    attempts: null,
    halt: fault ? haltOfFault(fault, 'pre') : null,
    delivery: {
      landed,
      outcome: last?.outcome ?? null,
      branch: (landed ? run?.base : kept ? run?.target : null) ?? null,
      commit: last?.commit ?? null,
      base: run?.base ?? null,
      url: last?.url ?? null,
      detail: last?.detail ?? null,
      pending_review: plans.flatMap(({ turn }) => turn?.delivery?.pending_review ?? []),
    },
    criteria: [],
    tasks: [],
    plans,
  };
}
