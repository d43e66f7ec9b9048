import type { JobContext } from '../../machines/job/chart.js';
import type { Usage } from '../../machines/schemas.js';
import type { Env } from '../system/home.js';
import { createRedactor } from '../system/redact.js';
import { looksSecret } from '../system/secrets.js';
import { plain } from '../system/text.js';
import type { Context } from './context.js';
import type { Cost } from './views/parts.js';

export { NO_DELIVERY } from '../../machines/task/outcome.js';

const secretsByEnv = new WeakMap<Env, string[]>();

/** A spec, diff or output as it may be shown: no secrets and no terminal escapes. */
export function redacted({ sender: { env } }: Pick<Context, 'sender'>, text: string): string {
  const secrets =
    secretsByEnv.get(env) ??
    Object.entries(env).flatMap(([name, value]) => (value && looksSecret(name, value) ? value : []));
  secretsByEnv.set(env, secrets);
  return createRedactor(secrets)(plain(text));
}

/** The same for every string in a JSON value. */
export function allRedacted<T>(context: Pick<Context, 'sender'>, value: T): T {
  return JSON.parse(JSON.stringify(value), (_, part: unknown) =>
    typeof part === 'string' ? redacted(context, part) : part,
  ) as T;
}

export const isoTime = (at: number): string => new Date(at).toISOString();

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
