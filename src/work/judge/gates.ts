import type { Criterion, CriterionResult, Hint, ValidatorResult } from '../../../machines/schemas.js';
import { DIFF_ARGUMENTS, parseDiff } from '../../checks/diff.js';
import { failureExcerpt } from '../../checks/failure.js';
import { runGuards } from '../../checks/guards/index.js';
import type { FrozenTask } from '../../store/blobs.js';
import type { CheckRequest, CheckResult, Executor } from '../executor.js';
import { copiedSecrets, secretsIn } from '../own-secrets.js';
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
): Promise<CheckResult[]> {
  if (request.hints.length === 0) return [];
  const { results, shared } = await executor.check(resources, request, false);
  const lastFailed = results.findLastIndex(
    ({ passed }, index) => !passed && ['shell', 'http'].includes(request.hints[index]?.kind ?? ''),
  );
  if (!shared || lastFailed < 0) return results;
  // Earlier hints run again too, since the failed one may need what they leave.
  // Later ones, such as the test suite, do not.
  const again = { ...request, name: `${request.name}-alone`, hints: request.hints.slice(0, lastFailed + 1) };
  return [...(await executor.check(resources, again, true)).results, ...results.slice(lastFailed + 1)];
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

export function criterionGate({ id, text }: Criterion, { failures }: CriterionResult): ValidatorResult {
  const why = failures.map(({ hint, output }) => (hint === text ? output : `[${hint}]\n${output}`));
  return {
    validator_id: `criterion:${id}`,
    severity: why.length > 0 ? 'blocker' : 'pass',
    justification: [text, ...why].join('\n'),
  };
}

export async function guardResults(
  resources: Resources,
  task: FrozenTask,
  start: string,
  commit: string,
  testCommand: string | null,
): Promise<ValidatorResult[]> {
  const { git } = resources;
  const changes = start === commit ? [] : parseDiff(await git.run([...DIFF_ARGUMENTS, start, commit]));
  const readFile = async (side: 'before' | 'after', path: string): Promise<string | null> => {
    const { code, stdout } = await git.attempt(['cat-file', 'blob', `${side === 'before' ? start : commit}:${path}`]);
    return code === 0 ? stdout : null;
  };
  const { module, frozen } = task;
  return runGuards({
    changes,
    protocol: task.setup.protocol,
    module,
    frozen,
    planFile: task.plan?.file ?? null,
    testCommand,
    ownSecrets: [...secretsIn(resources.privateEnv), ...copiedSecrets(task.setup)],
    readFile,
  });
}
