import { automatedHints, criterionResults } from '../../work/judge/gates.js';
import type { Effect } from '../runtime.js';
import { JUDGING_FIRST } from './shared/judging.js';
import { toolsOf } from './shared/tools.js';

export const preflight: Effect<'task'> = async (run) => {
  const { task, resources, executor } = await toolsOf(run);
  const request = { name: 'preflight', commit: run.context.work.start ?? '', hints: automatedHints(task.criteria) };
  // It holds up a coder's slot, so it does not wait behind the judging of others.
  const { results } = await executor.check({ ...resources, priority: 2 * JUDGING_FIRST }, request, false);
  const criteria = criterionResults(task.criteria, results).map((result) => ({ ...result, failures: [] }));
  return { type: 'preflighted', criteria };
};
