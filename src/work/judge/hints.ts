import type { Criterion, CriterionResult, Hint, ValidatorResult } from '../../../machines/schemas.js';
import { failureExcerpt } from '../../checks/failure.js';
import type { Checked, CheckRequest, CheckResult, Executor } from '../executor.js';
import type { Resources } from '../resources.js';

type Automated = CheckRequest['hints'][number];

export const automatedHints = (criteria: Criterion[]): Automated[] =>
  criteria.flatMap(({ hints }) => hints.filter((hint): hint is Automated => hint.kind !== 'manual'));

export const commandHint = (command: string): Extract<Hint, { kind: 'shell' }> => ({
  kind: 'shell',
  source: command,
  command,
  timeoutMs: null,
});

/** Runs checks. A command that failed while another check ran is run again alone, since they may have clashed over a port. */
export async function checkWithRetryAlone(
  resources: Resources,
  executor: Executor,
  request: CheckRequest,
): Promise<Omit<Checked, 'shared'>> {
  if (request.hints.length === 0 && !resources.setup.protocol.build) return { results: [] };
  const first = await executor.check(resources, request, false);
  const { results, shared, failedBuild } = first;
  const lastFailed = results.findLastIndex(
    ({ passed }, index) => !passed && ['shell', 'http'].includes(request.hints[index]?.kind ?? ''),
  );
  if (!shared || (lastFailed < 0 && !failedBuild)) return first;
  // Earlier hints run again too, since the failed one may need what they leave.
  // Later ones, such as the test suite, do not.
  const hints = failedBuild ? request.hints : request.hints.slice(0, lastFailed + 1);
  const again = await executor.check(resources, { ...request, name: `${request.name}-alone`, hints }, true);
  return { ...again, results: [...again.results, ...results.slice(hints.length)] };
}

/** `results` are those of `automatedHints(criteria)`, in order. */
export function criterionResults(criteria: Criterion[], results: CheckResult[]): CriterionResult[] {
  const pending = [...results];
  return criteria.map((criterion) => {
    const checked = automatedHints([criterion]).map((hint) => ({ hint, result: pending.shift() }));
    const failures = checked.flatMap(({ hint, result }) =>
      result?.passed ? [] : { hint: hint.source, output: failureExcerpt(result?.output ?? '', 3000) },
    );
    return { id: criterion.id, passed: checked.length === 0 ? null : failures.length === 0, failures };
  });
}

/** One verdict for each criterion that has an automated hint. */
export function criterionGates(criteria: Criterion[], results: CriterionResult[]): ValidatorResult[] {
  return criteria.flatMap(({ id, text }, index): ValidatorResult[] => {
    const { passed = null, failures = [] } = results[index] ?? {};
    if (passed === null) return [];
    const why = failures.map(({ hint, output }) => (hint === text ? output : `[${hint}]\n${output}`));
    const justification = [text, ...why].join('\n');
    return [{ validator_id: `criterion:${id}`, severity: passed ? 'pass' : 'blocker', justification }];
  });
}
