import type { HaltReason } from './halt-reasons.js';
import type { Fault, Halt, HaltType, Phase, ValidatorResult } from './schemas.js';
import type { Verdict } from './verdict.js';

export function halt(
  type: HaltType,
  phase: Phase,
  reason: HaltReason,
  hint: string,
  results: ValidatorResult[] = [],
): Halt {
  return {
    halt_type: type,
    final_decision: type === 'escalate' ? 'escalate' : 'halt',
    phase,
    reason,
    hint,
    validator_results: results,
  };
}

export function warning(id: string, justification: string): ValidatorResult {
  return { validator_id: id, severity: 'warn', justification };
}

export function haltOfFault(fault: Fault, phase: Phase): Halt {
  return { ...halt(fault.type, phase, fault.reason, fault.hint), ...(fault.stack ? { stack: fault.stack } : {}) };
}

export const NO_VERDICT =
  'A check gave no verdict, so nothing is known about the work. Repair the check, then retry: judging resumes.';

export const PERSON_DECIDES = 'A person must review the concern and decide with `signalbox authorize`.';

export function haltOfSpec(verdict: Exclude<Verdict, 'pass'>, results: ValidatorResult[]): Halt {
  switch (verdict) {
    case 'validator_error':
      return halt(verdict, 'pre', 'no_verdict', NO_VERDICT, results);
    case 'escalate':
      return halt(verdict, 'pre', 'policy_unmet', PERSON_DECIDES, results);
    case 'blocker':
      return halt(
        verdict,
        'pre',
        'spec_rejected',
        'Correct the spec as the validators ask, then retry with it.',
        results,
      );
  }
}
