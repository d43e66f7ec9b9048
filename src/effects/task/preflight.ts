import { automatedHints, criterionResults } from '../../work/judge/hints.js';
import type { Effect } from '../runtime.js';
import { JUDGING_FIRST } from './shared/judging.js';
import { toolsOf } from './shared/tools.js';

export const preflight: Effect<'task'> = async (run) => {
  const { task, resources, executor } = await toolsOf(run);
  const request = { name: 'preflight', commit: run.context.work.start ?? '', hints: automatedHints(task.criteria) };
  // The task holds a coder slot while it waits, so pre-flight goes ahead of other tasks' judging.
  const { results } = await executor.check({ ...resources, priority: 2 * JUDGING_FIRST }, request, false);
  const criteria = criterionResults(task.criteria, results).map((result) => ({ ...result, failures: [] }));
  return { type: 'preflighted', criteria };
};
