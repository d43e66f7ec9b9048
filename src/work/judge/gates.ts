// The one path by which a task, the train, `land` and `validate` find out whether a commit is green.
import type { Criterion, CriterionResult, ValidatorResult } from '../../../machines/schemas.js';
import { failureExcerpt } from '../../checks/failure.js';
import type { Protocol, ValidatorSettings } from '../../config/protocol.js';
import { FaultError } from '../../system/errors.js';
import type { Checked, CheckRequest, CheckResult, Executor } from '../executor.js';
import type { Resources } from '../resources.js';
import { automatedHints, checkWithRetryAlone, commandHint, criterionGates, criterionResults } from './hints.js';
import { runValidators, type Judged } from './validators.js';

export interface Gates {
  /** Unique within the effect. */
  name: string;
  subject: Judged & { start: string };
  /** A list for each task. Its hints run in order and may use each other's files, which no other gate sees. */
  criteria: Criterion[][];
  test: string | null;
  /** They are asked only if all else has passed. */
  validators: ValidatorSettings[];
}

export interface GateResults {
  /** In the order of `Gates.criteria`. Each list is empty if `prepare` or `build` failed. */
  criteria: CriterionResult[][];
  /** What `prepare`, `build`, the criteria and `test` said. */
  gates: ValidatorResult[];
  validators: ValidatorResult[];
  /** How `build` ended if it failed, and otherwise how `test` did. */
  command: { gate: 'build' | 'test'; result: CheckResult } | null;
}

export const isBlocked = (results: ValidatorResult[]): boolean =>
  results.some(({ severity }) => severity === 'blocker' || severity === 'error');

/** The validators that are commands and can block. Unlike a model's, their answer can change when work is combined. */
export const blockingCommands = ({ validators }: Protocol): ValidatorSettings[] =>
  validators.filter(({ phase, severity, command }) => phase === 'post' && severity === 'blocker' && command);

const startingFresh = (hints: CheckRequest['hints']): CheckRequest['hints'] =>
  hints.map((hint, index) => (index === 0 ? { ...hint, fresh: true } : hint));

/** If `prepare` works on the start commit and twice fails on the work, the work broke it. */
async function runCommands(
  resources: Resources,
  executor: Executor,
  { name, subject: { start, commit }, criteria, test }: Gates,
): Promise<Omit<Checked, 'shared'> | FaultError> {
  const hints = [...criteria.map(automatedHints), test ? [commandHint(test)] : []].flatMap(startingFresh);
  const tryOnce = (as: string): Promise<Omit<Checked, 'shared'> | FaultError> =>
    checkWithRetryAlone(resources, executor, { name: as, commit, hints }).catch((error: unknown) => {
      if (error instanceof FaultError && error.reason === 'prepare_failed' && start !== commit) return error;
      throw error;
    });
  const first = await tryOnce(name);
  if (!(first instanceof FaultError)) return first;
  await executor.check(resources, { name: 'prepare-start', commit: start, hints: [] }, false);
  return tryOnce(`${name}-again`);
}

function commandGate(id: string, command: string, { passed, output }: CheckResult): ValidatorResult {
  const justification = passed ? `\`${command}\` passed.` : failureExcerpt(output);
  return { validator_id: id, severity: passed ? 'pass' : 'blocker', justification };
}

/** Runs `prepare`, `build`, the criteria, `test` and the validators on one commit. */
export async function runGates(resources: Resources, executor: Executor, wanted: Gates): Promise<GateResults> {
  const { build } = resources.setup.protocol;
  const { test } = wanted;
  const checked = await runCommands(resources, executor, wanted);
  const unrun = { criteria: wanted.criteria.map(() => []), validators: [], command: null };
  if (checked instanceof FaultError)
    return { ...unrun, gates: [{ validator_id: 'prepare', severity: 'blocker', justification: checked.message }] };
  if (build && checked.failedBuild) {
    const result = checked.failedBuild;
    return { ...unrun, gates: [commandGate('build', build, result)], command: { gate: 'build', result } };
  }

  const pending = [...checked.results];
  const criteria = wanted.criteria.map((list) =>
    criterionResults(list, pending.splice(0, automatedHints(list).length)),
  );
  const [tested] = pending;
  const gates = [
    ...(build ? [commandGate('build', build, { passed: true, output: '', code: 0, timedOut: false })] : []),
    ...wanted.criteria.flatMap((list, at) => criterionGates(list, criteria[at] ?? [])),
    ...(test && tested ? [commandGate('test', test, tested)] : []),
  ];
  const validators = isBlocked(gates)
    ? []
    : await runValidators(resources, executor, wanted.validators, wanted.subject);
  return { criteria, gates, validators, command: tested ? { gate: 'test', result: tested } : null };
}
