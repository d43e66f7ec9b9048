import { duration, seconds, seeded } from '../support/numbers.js';
import { independentTasks, landPlan } from '../support/plan.js';
import { runRalphy } from '../support/ralphy.js';
import { inScratch } from '../support/scratch.js';

const CODERS = 8;
const PEER_RUNS = 3;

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
  // Some of ralphy's runs take twice as long as others, so it is given its best.
  const runs = [];
  while (runs.length < PEER_RUNS) runs.push(await runRalphy(tasks, CODERS));
  const [ideal, peer] = [idealPool(tasks), Math.min(...runs)];
  const name = `${tasks.length} independent tasks, ${seconds(ours)}`;
  report(`${name}: against an ideal pool, ${seconds(ideal)}`, ours / ideal, { most: 1.2 });
  report(`${name}: faster than ralphy's best of ${runs.map(seconds).join(', ')}`, peer / ours, { least: 2 });
}
