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
  const usual = (await inScratch({}, (scratch) => landPlan(scratch, few, PROTOCOL))) / few.length;
  const compare = (name, each) =>
    report(`${name}, ${milliseconds(each)} a task: against ${milliseconds(usual)}`, each / usual, { most: 1.3 });

  const long = await inScratch({}, (scratch) => landPlan(scratch, many, PROTOCOL));
  compare(`${many.length} instant tasks`, long / many.length);

  const files = sized(20_000);
  const warm = await inScratch({ files }, (scratch) => {
    landPlan(scratch, independentTasks(32, undefined, 'warm'), PROTOCOL, 'warm');
    return landPlan(scratch, few, PROTOCOL);
  });
  compare(`${few.length} instant tasks among ${files} files, warm pool`, warm / few.length);
}
