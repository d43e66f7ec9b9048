import { duration, seconds, seeded } from '../support/numbers.js';
import { independentTasks, landPlan } from '../support/plan.js';
import { runRalphy } from '../support/ralphy.js';
import { inScratch } from '../support/scratch.js';

const CODERS = 8;

/** Each task, in order, goes to the coder that is free first, and nothing else takes time. */
function idealPool(tasks) {
  const freeAt = Array(CODERS).fill(0);
  for (const task of tasks) freeAt[freeAt.indexOf(Math.min(...freeAt))] += task.seconds;
  return Math.max(...freeAt);
}

export default async function independent({ seed, sized, report }) {
  const random = seeded(seed);
  const tasks = independentTasks(sized(64), () => duration(random, { median: 1 }));
  const ours = await inScratch({}, (scratch) => landPlan(scratch, tasks, { limits: { concurrency: CODERS } }));
  const [ideal, peer] = [idealPool(tasks), await runRalphy(tasks, CODERS)];
  const name = `${tasks.length} independent tasks, ${seconds(ours)}`;
  report(`${name}: against an ideal pool, ${seconds(ideal)}`, ours / ideal, { most: 1.2 });
  report(`${name}: faster than ralphy, ${seconds(peer)}`, peer / ours, { least: 2 });
}
