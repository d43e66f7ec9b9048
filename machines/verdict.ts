import type { Policy, ValidatorResult } from './schemas.js';

export type Verdict = 'pass' | 'escalate' | 'blocker' | 'validator_error';

const MEETS: Record<Policy, (passes: number, total: number) => boolean> = {
  unanimous: (passes, total) => passes === total,
  majority: (passes, total) => passes * 2 > total,
  quorum: (passes, total) => passes * 3 >= total * 2,
  any: (passes) => passes > 0,
};

const has = (results: ValidatorResult[], severity: ValidatorResult['severity']): boolean =>
  results.some((result) => result.severity === severity);

/** Gates are not voted on; validators are. A missing answer is never outvoted. */
export function verdictOf(gates: ValidatorResult[], validators: ValidatorResult[], policy: Policy): Verdict {
  if (has(gates, 'blocker')) return 'blocker';
  if (has(gates, 'error') || has(validators, 'error')) return 'validator_error';
  if (has(validators, 'blocker')) return 'blocker';
  const passes = validators.filter((result) => result.severity === 'pass').length;
  const voted = validators.length === 0 || MEETS[policy](passes, validators.length);
  return voted && !has(gates, 'warn') ? 'pass' : 'escalate';
}

export function objections(results: ValidatorResult[]): ValidatorResult[] {
  return results.filter((result) => result.severity !== 'pass');
}
