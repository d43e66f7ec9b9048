import { independentTasks, landPlan } from '../support/plan.js';
import { inScratch } from '../support/scratch.js';

export default async function train({ sized, report }) {
  const tasks = independentTasks(sized(40), () => 3);
  const limits = { concurrency: tasks.length, checks: tasks.length };
  const runs = await inScratch({}, (scratch) => {
    landPlan(scratch, tasks, { test: 'echo >> "$SCRATCH/tests"; sleep 5', limits });
    return scratch.read('tests').length;
  });
  const name = `${tasks.length} tasks that finish together: test runs on the train`;
  report(name, runs - tasks.length, { most: 4, unit: '' });
}
