import type { CriterionResult, ValidatorResult } from '../../../machines/schemas.js';
import type { Judgement } from '../../../machines/task/parts.js';
import { failureExcerpt, failureSignature } from '../../checks/failure.js';
import { ranZeroTests } from '../../checks/zero-tests.js';
import type { ValidatorSettings } from '../../config/protocol.js';
import type { FrozenTask } from '../../store/blobs.js';
import { digest } from '../../system/digest.js';
import { FaultError } from '../../system/errors.js';
import { specOf } from '../agent/prompt.js';
import type { CheckResult, Executor } from '../executor.js';
import type { Resources } from '../resources.js';
import {
  automatedHints,
  checkWithRetryAlone,
  commandHint,
  criterionGate,
  criterionResults,
  guardResults,
} from './gates.js';
import { runValidators, type Judged } from './validators.js';

export interface WorkToJudge {
  task: FrozenTask;
  start: string;
  commit: string;
  tree: string;
  test: string | null;
  hookRejection: string | null;
  /** Results of `test` on start commits, shared within one top-level job. A later job may run in a repaired environment. */
  baseResults: Map<string, CheckResult>;
  beforePaying: () => void;
}

const isBlocked = (results: ValidatorResult[]): boolean =>
  results.some(({ severity }) => severity === 'blocker' || severity === 'error');

function raise(gates: ValidatorResult[], id: string, severity: 'warn' | 'blocker', why: string): ValidatorResult[] {
  return gates.map((gate) => {
    if (gate.validator_id !== id) return gate;
    return { ...gate, severity, justification: gate.severity === 'pass' ? why : `${gate.justification}\n${why}` };
  });
}

async function compareWithBase(
  resources: Resources,
  executor: Executor,
  work: WorkToJudge,
  test: string,
  red: CheckResult,
): Promise<Judgement['base']> {
  const { start, commit, baseResults } = work;
  const key = digest([start, test]);
  const known = start === commit ? red : baseResults.get(key);
  const [base] = known
    ? [known]
    : await checkWithRetryAlone(resources, executor, { name: 'base', commit: start, hints: [commandHint(test)] });
  if (!base) return null;
  baseResults.set(key, base);
  if (base.passed || base.timedOut !== red.timedOut) return null;
  if (red.timedOut) return 'times_out';
  return failureSignature(base.output) === failureSignature(red.output) ? 'fails_alike' : null;
}

/** If `prepare` works on the start commit and twice fails on the work, the work broke it. */
async function runChecks(
  resources: Resources,
  executor: Executor,
  { task, start, commit, test }: WorkToJudge,
): Promise<CheckResult[] | FaultError> {
  const hints = [...automatedHints(task.criteria), ...(test ? [commandHint(test)] : [])];
  const tryOnce = (name: string): Promise<CheckResult[] | FaultError> =>
    checkWithRetryAlone(resources, executor, { name, commit, hints }).catch((error: unknown) => {
      if (error instanceof FaultError && error.reason === 'prepare_failed' && start !== commit) return error;
      throw error;
    });
  const first = await tryOnce('gates');
  if (!(first instanceof FaultError)) return first;
  await executor.check(resources, { name: 'prepare-start', commit: start, hints: [] }, false);
  return tryOnce('gates-again');
}

/** Judges one commit. Cheap checks go first, and no model is paid to judge work that fails a gate. */
export async function judgeCommit(resources: Resources, executor: Executor, work: WorkToJudge): Promise<Judgement> {
  const { task, start, commit, tree, test, hookRejection } = work;
  const { protocol } = task.setup;
  let gates = await guardResults(resources, task, start, commit, test);
  if (hookRejection) gates = raise(gates, 'hygiene', 'blocker', hookRejection);

  const results = await runChecks(resources, executor, work);
  let criteria: CriterionResult[] = [];
  let base: Judgement['base'] = null;
  if (results instanceof FaultError)
    gates.push({ validator_id: 'prepare', severity: 'blocker', justification: results.message });
  else {
    criteria = criterionResults(task.criteria, results);
    gates.push(
      ...criteria.flatMap((result, index) =>
        result.passed === null || !task.criteria[index] ? [] : criterionGate(task.criteria[index], result),
      ),
    );
    const tested = test ? results.at(-1) : undefined;
    if (test && tested) {
      base = tested.passed ? null : await compareWithBase(resources, executor, work, test, tested);
      const neverRan = base !== null && (tested.code === 126 || tested.code === 127);
      const justification = tested.passed ? `\`${test}\` passed.` : failureExcerpt(tested.output);
      gates.push({
        validator_id: 'test',
        severity: tested.passed ? 'pass' : neverRan ? 'error' : 'blocker',
        justification,
      });
      if (tested.passed && ranZeroTests(tested.output))
        gates = raise(gates, 'test-integrity', 'warn', `\`${test}\` passed but ran no tests.`);
    }
  }

  const post = protocol.validators.filter(({ phase }) => phase === 'post');
  const hintless = task.criteria.filter(({ hints }) => hints.length === 0);
  let validators: ValidatorResult[] = [];
  if (!isBlocked(gates)) {
    const asGates = hintless.map(({ id, text }): ValidatorSettings => ({
      id: `criterion:${id}`,
      phase: 'post',
      severity: 'blocker',
      criteria: [text],
    }));
    const subject: Judged = {
      phase: 'post',
      spec: specOf(task),
      commit,
      tree,
      start,
      beforePaying: work.beforePaying,
    };
    const verdicts = await runValidators(resources, executor, [...asGates, ...post], subject);
    gates.push(...verdicts.slice(0, asGates.length));
    validators = verdicts.slice(asGates.length);
    criteria = criteria.map((result) => withVerdict(result, verdicts));
  }

  const failed = [...gates, ...validators].filter(({ severity }) => severity !== 'pass');
  return {
    ...{ tree, criteria, gates, validators, base },
    changed: start !== commit,
    checked: test !== null || post.length + hintless.length + automatedHints(task.criteria).length > 0,
    signature: digest(failed.map(({ validator_id, justification }) => [validator_id, failureSignature(justification)])),
    coversTrain: test === protocol.test,
  };
}

function withVerdict(result: CriterionResult, verdicts: ValidatorResult[]): CriterionResult {
  const verdict =
    result.passed === null && verdicts.find(({ validator_id }) => validator_id === `criterion:${result.id}`);
  if (!verdict) return result;
  const passed = { pass: true, blocker: false, warn: null, error: null }[verdict.severity];
  return { ...result, passed, failures: passed ? [] : [{ hint: 'judge', output: verdict.justification }] };
}
