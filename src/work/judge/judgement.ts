import type { CriterionResult, ValidatorResult } from '../../../machines/schemas.js';
import type { Judgement } from '../../../machines/task/parts.js';
import { objections } from '../../../machines/verdict.js';
import { failureSignature } from '../../checks/failure.js';
import { runGuards } from '../../checks/guards/index.js';
import { ranZeroTests } from '../../checks/zero-tests.js';
import type { ValidatorSettings } from '../../config/protocol.js';
import { digest } from '../../system/digest.js';
import { specOf } from '../agent/prompt.js';
import type { CheckResult, Executor } from '../executor.js';
import type { Resources } from '../resources.js';
import { isBlocked, runGates, type GateResults } from './gates.js';
import { guardInput, type Guarded } from './guards.js';
import { automatedHints, checkWithRetryAlone, commandHint } from './hints.js';
import { judgeByOldGates } from './old-gates.js';

export interface WorkToJudge extends Guarded {
  tree: string;
  hookRejection: string | null;
  /** Results of `build` and `test` on start commits, shared within one top-level job. A later job may run in a repaired environment. */
  baseResults: Map<string, CheckResult>;
  beforePaying: () => void;
}

/** Adds a finding to a guard's result, which never gets milder by it. */
function raise(
  gates: ValidatorResult[],
  id: string,
  severity: 'pass' | 'warn' | 'blocker',
  why: string,
): ValidatorResult[] {
  return gates.map((gate) => {
    if (gate.validator_id !== id) return gate;
    if (gate.severity === 'pass') return { ...gate, severity, justification: why };
    return {
      ...gate,
      severity: severity === 'pass' ? gate.severity : severity,
      justification: `${gate.justification}\n${why}`,
    };
  });
}

/** How the start commit fares under the command that is red on the work. */
async function compareWithBase(
  resources: Resources,
  executor: Executor,
  { start, commit, test, baseResults }: WorkToJudge,
  { gate, result: red }: NonNullable<GateResults['command']>,
): Promise<Judgement['base']> {
  const hints = gate === 'test' && test ? [commandHint(test)] : [];
  const key = digest([start, resources.setup.protocol.build, hints]);
  const onStart = async (): Promise<CheckResult | undefined> => {
    const { results, failedBuild } = await checkWithRetryAlone(resources, executor, {
      name: 'base',
      commit: start,
      hints,
    });
    return gate === 'build' ? failedBuild : results[0];
  };
  const base = start === commit ? red : (baseResults.get(key) ?? (await onStart()));
  if (!base) return null;
  baseResults.set(key, base);
  if (base.passed || base.timedOut !== red.timedOut) return null;
  if (red.timedOut) return 'times_out';
  return failureSignature(base.output) === failureSignature(red.output) ? 'fails_alike' : null;
}

/** Judges one commit. Cheap checks go first, and no model is paid to judge work that fails a gate. */
export async function judgeCommit(resources: Resources, executor: Executor, work: WorkToJudge): Promise<Judgement> {
  const { task, start, commit, tree, test, hookRejection, beforePaying } = work;
  const { protocol } = task.setup;
  const input = await guardInput(resources, work);
  let guards = await runGuards(input);
  if (hookRejection) guards = raise(guards, 'hygiene', 'blocker', hookRejection);

  const post = protocol.validators.filter(({ phase }) => phase === 'post');
  const hintless = task.criteria
    .filter(({ hints }) => hints.length === 0)
    .map(({ id, text }): ValidatorSettings => ({
      id: `criterion:${id}`,
      phase: 'post',
      severity: 'blocker',
      criteria: [text],
    }));
  const subject = { phase: 'post' as const, spec: specOf(task), commit, tree, start, beforePaying };
  const ran = await runGates(resources, executor, {
    name: 'gates',
    subject,
    criteria: [task.criteria],
    test,
    validators: isBlocked(guards) ? [] : [...hintless, ...post],
  });

  const { command } = ran;
  const base = command && !command.result.passed ? await compareWithBase(resources, executor, work, command) : null;
  if (command?.result.passed && ranZeroTests(command.result.output))
    guards = raise(guards, 'test-integrity', 'warn', `\`${test}\` passed but ran no tests.`);
  if (!isBlocked([...guards, ...ran.gates, ...ran.validators])) {
    const validators = post.filter((_, at) => ran.validators[hintless.length + at]?.severity === 'pass');
    const passed = { subject, criteria: task.criteria, test, validators };
    const old = await judgeByOldGates(resources, executor, input, passed);
    if (old) guards = raise(guards, 'test-integrity', old.severity, old.why);
  }
  // The shell could not start the command, with or without the work.
  const neverRan = base !== null && [126, 127].includes(command?.result.code ?? 0);
  const gates = [
    ...guards,
    ...ran.gates.map((gate) =>
      neverRan && gate.validator_id === command?.gate ? { ...gate, severity: 'error' as const } : gate,
    ),
    ...ran.validators.slice(0, hintless.length),
  ];
  const validators = ran.validators.slice(hintless.length);
  const criteria = ran.criteria.flat().map((result) => withVerdict(result, ran.validators));

  const failed = objections([...gates, ...validators]);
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
