import { revision } from '../../git/commits.js';
import { specOf } from '../../work/agent/prompt.js';
import { runValidators } from '../../work/judge/validators.js';
import { assertWithinBudget } from './shared/budget.js';
import { orWait } from './shared/judging.js';
import { toolsOf } from './shared/tools.js';

export const judgeSpec = orWait(async (run) => {
  const { task, resources, executor } = await toolsOf(run);
  const validators = task.setup.protocol.validators.filter(({ phase }) => phase === 'pre');
  const start = await revision(resources.git, run.context.work.start ?? '');
  const subject = {
    phase: 'pre' as const,
    spec: specOf(task),
    ...start,
    start: null,
    beforePaying: () => assertWithinBudget(run, task.setup),
  };
  return { type: 'spec.judged', results: await runValidators(resources, executor, validators, subject) };
});
