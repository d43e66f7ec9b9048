import { currentJob } from '../../../machines/task/context.js';
import { failureGist } from '../../checks/failure.js';
import { revision } from '../../git/commits.js';
import { testCommandOf } from '../../submission/versions.js';
import { specOf } from '../../work/agent/prompt.js';
import type { CheckResult } from '../../work/executor.js';
import { automatedHints, criterionResults } from '../../work/judge/gates.js';
import { judgeCommit } from '../../work/judge/judgement.js';
import { runValidators, UsageLimit } from '../../work/judge/validators.js';
import { toolsOf } from '../resources.js';
import type { Effect } from '../runtime.js';
import { addToAttempt } from './shared/attempts.js';
import { holdBudget } from './shared/budget.js';

/** Finished work is judged before new work is looked at. */
const JUDGING_FIRST = 1_000_000;

/** How `test` fared on start commits, for the top-level job that last asked. */
let baseResults = { rootId: '', results: new Map<string, CheckResult>() };

const orWait =
  (effect: Effect<'task'>): Effect<'task'> =>
  (run) =>
    effect(run).catch((error: unknown) => {
      if (error instanceof UsageLimit) return { type: 'limited', until: error.until };
      throw error;
    });

export const preflight: Effect<'task'> = async (run) => {
  const { task, resources, executor } = await toolsOf(run);
  const request = { name: 'preflight', commit: run.context.start ?? '', hints: automatedHints(task.criteria) };
  // It holds up a coder's slot, so it does not wait behind the judging of others.
  const { results } = await executor.check({ ...resources, priority: 2 * JUDGING_FIRST }, request, false);
  const criteria = criterionResults(task.criteria, results).map((result) => ({ ...result, failures: [] }));
  return { type: 'preflighted', criteria };
};

export const judgeSpec = orWait(async (run) => {
  const { task, resources, executor } = await toolsOf(run);
  const validators = task.setup.protocol.validators.filter(({ phase }) => phase === 'pre');
  const start = await revision(resources.git, run.context.start ?? '');
  const subject = {
    phase: 'pre' as const,
    spec: specOf(task),
    ...start,
    start: null,
    beforePaying: () => holdBudget(run, task.setup),
  };
  return { type: 'spec.judged', results: await runValidators(resources, executor, validators, subject) };
});

export const judge = orWait(async (run) => {
  const { context, runtime } = run;
  const { task, resources, executor } = await toolsOf(run);
  // A worktree that was made ready for a coder who is not needed after all.
  if (resources.pool.ownedBy(run.id)?.stage === 'ready') resources.pool.release(run.id);
  const { rootId } = runtime.engine.context('job', currentJob(context));
  if (baseResults.rootId !== rootId) baseResults = { rootId, results: new Map() };

  const start = context.work?.start ?? context.start ?? '';
  const { commit, tree } = context.work ?? (await revision(resources.git, start));
  const judgement = await judgeCommit({ ...resources, priority: resources.priority + JUDGING_FIRST }, executor, {
    ...{ task, start, commit, tree },
    test: testCommandOf(task),
    hookRejection: context.hookRejection,
    baseResults: baseResults.results,
    beforePaying: () => holdBudget(run, task.setup),
  });
  addToAttempt(run, { judgement });
  const failed = [...judgement.gates, ...judgement.validators].filter(({ severity }) => severity !== 'pass');
  resources.log(
    failed.length === 0
      ? [judgement.checked ? 'all checks passed' : 'no test, criterion or validator checks this work']
      : failed.flatMap((each) => [
          `${each.validator_id}: ${each.severity}`,
          ...failureGist(each.justification)
            .split('\n')
            .map((line) => `  ${line}`),
        ]),
  );
  return { type: 'judged', judgement };
});
