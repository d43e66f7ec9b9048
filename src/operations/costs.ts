import type { JobContext } from '../../machines/job/context.js';
import type { Usage } from '../../machines/schemas.js';
import type { Cost } from './views/parts.js';

export function costOfSpend({ usd, calls, unpricedCalls }: JobContext['spend']): Cost {
  return {
    total_usd: unpricedCalls > 0 ? null : usd,
    known_usd: calls > unpricedCalls ? usd : null,
    calls,
    unpriced_calls: unpricedCalls,
  };
}

export function costOfUsage(usage: Usage[]): Cost {
  return costOfSpend({
    usd: usage.reduce((sum, { cost }) => sum + (cost ?? 0), 0),
    calls: usage.length,
    unpricedCalls: usage.filter(({ cost }) => cost === null).length,
  });
}

export function sumCosts(costs: Cost[]): Cost {
  const sum = (part: (cost: Cost) => number | null): number => costs.reduce((all, cost) => all + (part(cost) ?? 0), 0);
  return costOfSpend({
    usd: sum(({ known_usd }) => known_usd),
    calls: sum(({ calls }) => calls),
    unpricedCalls: sum(({ unpriced_calls }) => unpriced_calls),
  });
}
