import { milliseconds, seconds } from '../support/numbers.js';
import { assertLanded, independentTasks, landPlan } from '../support/plan.js';
import { inScratch } from '../support/scratch.js';

const PROTOCOL = { limits: { concurrency: 8 } };

const LOOP = `set -e
for name; do
  git worktree add -q -b "$name" "../$name"
  (cd "../$name" && echo "$name" > "$name.txt" && git add --all && git commit -q -m "$name")
  git merge -q "$name"
  git worktree remove "../$name"
done`;

function shellLoop(scratch, tasks) {
  const run = scratch.run('sh', ['-c', LOOP, 'loop', ...tasks.map(({ name }) => name)]);
  assertLanded(scratch, tasks);
  return run.seconds;
}

export default async function instant({ sized, report }) {
  const tasks = independentTasks(sized(100));
  const ours = await inScratch({}, (scratch) => landPlan(scratch, tasks, PROTOCOL));
  const loop = await inScratch({}, (scratch) => shellLoop(scratch, tasks));
  const name = `${tasks.length} instant tasks, ${seconds(ours)}: against a shell loop, ${seconds(loop)}`;
  report(name, ours / loop, { most: 1.8 });
}

export async function large({ sized, report }) {
  const [few, many] = [independentTasks(sized(100)), independentTasks(sized(1000))];
  const perTask = async (tasks) => (await inScratch({}, (each) => landPlan(each, tasks, PROTOCOL))) / tasks.length;
  const [usual, long] = [await perTask(few), await perTask(many)];
  const against = `against ${few.length} tasks, ${milliseconds(usual)}`;
  report(`${many.length} instant tasks, ${milliseconds(long)} a task: ${against}`, long / usual, { most: 1.3 });

  const files = sized(20_000);
  await inScratch({ files }, (scratch) => {
    const prepare = { command: 'echo >> "$SCRATCH/installs"', inputs: ['src/0/0.txt'] };
    landPlan(scratch, independentTasks(48, undefined, 'warm'), { ...PROTOCOL, prepare }, 'warm');
    const warm = scratch.read('installs').length;
    const each = landPlan(scratch, few, { ...PROTOCOL, prepare }) / few.length;
    const checkout = scratch.run('git', ['worktree', 'add', '-q', '--detach', '../full']).seconds;
    const name = `${few.length} instant tasks among ${files} files, warm pool`;
    report(`${name}, ${milliseconds(each)} a task: ${against}`, each / usual);
    report(`${name}: a task against one full checkout, ${milliseconds(checkout)}`, each / checkout);
    report(`${name}: installs for each task`, (scratch.read('installs').length - warm) / few.length, { unit: '' });
  });
}
