import { duration, seconds, seeded } from '../support/numbers.js';
import { independentTasks, landPlan } from '../support/plan.js';
import { inScratch } from '../support/scratch.js';

const WIDTH = 8;
const TEST_SECONDS = 0.5;

export default async function layers({ seed, sized, report }) {
  const random = seeded(seed);
  const tasks = independentTasks(sized(5) * WIDTH, () => duration(random, { median: 2 }));
  const doneAt = new Map();
  for (const [index, task] of tasks.entries()) {
    const layer = Math.floor(index / WIDTH);
    const pick = () => tasks[(layer - 1) * WIDTH + Math.floor(random() * WIDTH)].name;
    if (layer > 0) task.needs = [...new Set(random() < 0.5 ? [pick()] : [pick(), pick()])];
    doneAt.set(task.name, Math.max(0, ...task.needs.map((name) => doneAt.get(name))) + task.seconds + TEST_SECONDS);
  }
  const path = Math.max(...doneAt.values());
  const protocol = { test: `sleep ${TEST_SECONDS}`, limits: { concurrency: WIDTH, checks: WIDTH } };
  const ours = await inScratch({}, (scratch) => landPlan(scratch, tasks, protocol));
  const name = `${tasks.length} tasks in layers, ${seconds(ours)}: against the critical path, ${seconds(path)}`;
  report(name, ours / path, { most: 1.35 });
}
