import { currentJob } from '../../../machines/task/context.js';
import { resultsOf } from '../../../machines/task/rules/judgement.js';
import { objections } from '../../../machines/verdict.js';
import { failureGist } from '../../checks/failure.js';
import { revision } from '../../git/commits.js';
import { testCommandOf } from '../../store/blobs.js';
import type { CheckResult } from '../../work/executor.js';
import { judgeCommit } from '../../work/judge/judgement.js';
import { addToAttempt } from './shared/attempts.js';
import { assertWithinBudget } from './shared/budget.js';
import { JUDGING_FIRST, orWait } from './shared/judging.js';
import { knownPlanFiles } from './shared/known-plans.js';
import { toolsOf } from './shared/tools.js';

/** Results of `test` on start commits, shared by the tasks of one top-level job. Another job starts afresh. */
let baseResults = { rootId: '', results: new Map<string, CheckResult>() };

export const judge = orWait(async (run) => {
  const { context, runtime } = run;
  const { task, resources, executor } = await toolsOf(run);
  // Frees a worktree that was prepared for a coder who turned out not to be needed.
  if (resources.pool.ownedBy(run.id)?.stage === 'ready') resources.pool.release(run.id);
  const { rootId } = runtime.engine.context('job', currentJob(context));
  if (baseResults.rootId !== rootId) baseResults = { rootId, results: new Map() };

  const start = context.work.saved?.start ?? context.work.start ?? '';
  const { commit, tree } = context.work.saved ?? (await revision(resources.git, start));
  const judgement = await judgeCommit({ ...resources, priority: resources.priority + JUDGING_FIRST }, executor, {
    ...{ task, start, commit, tree },
    test: testCommandOf(task),
    otherPlans: knownPlanFiles(runtime, task.setup.root),
    hookRejection: context.work.hookRejection,
    baseResults: baseResults.results,
    beforePaying: () => assertWithinBudget(run, task.setup),
  });
  addToAttempt(run, { judgement });
  const failed = objections(resultsOf(judgement));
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
