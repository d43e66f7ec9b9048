// Reads /proc, so it runs on Linux alone.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { assertLanded, independentTasks, writePlan } from '../support/plan.js';
import { CLI, inScratch } from '../support/scratch.js';

const WAITING_S = 30;
const TICKS_PER_SECOND = 100;

/** The follower, the supervisor, its shells and the wrappers: all that runs for this scratch but the coders. */
function ownProcesses(scratch) {
  return readdirSync('/proc').flatMap((pid) => {
    try {
      const read = (name) => readFileSync(`/proc/${Number(pid)}/${name}`, 'utf8');
      const environment = read('environ');
      if (!environment.includes(`SCRATCH=${scratch.folder}\0`) || environment.includes('IS_CODER=')) return [];
      const [user, system] = read('stat').split(') ')[1].split(' ').slice(11, 13).map(Number);
      return { pid, megabytes: Number(/^Pss:\s+(\d+)/m.exec(read('smaps_rollup'))[1]) / 1024, ticks: user + system };
    } catch {
      return [];
    }
  });
}

const sum = (processes, key) => processes.reduce((total, each) => total + each[key], 0);

/** Runs a plan whose coders run `body`, and gives the most memory seen. */
async function peakMemory(scratch, tasks, body, meanwhile = () => undefined) {
  const work = scratch.script('work', `${body}\necho "$SIGNALBOX_TASK_NAME" > "$SIGNALBOX_TASK_NAME.txt"`);
  const coder = { agent: 'command', command: `IS_CODER=1 exec ${work}` };
  const plan = writePlan(scratch, tasks, { coder, limits: { concurrency: tasks.length } });
  const options = { cwd: scratch.repo, env: scratch.env, stdio: 'ignore' };
  const follower = spawn(process.execPath, [CLI, 'run', '--plan', plan], options);
  let peak = 0;
  const sampling = setInterval(() => (peak = Math.max(peak, sum(ownProcesses(scratch), 'megabytes'))), 250);
  await Promise.all([once(follower, 'exit'), meanwhile(follower)]).finally(() => clearInterval(sampling));
  assertLanded(scratch, tasks);
  return peak;
}

export default async function memory({ sized, report }) {
  const tasks = independentTasks(sized(32));
  let share;
  const waiting = await inScratch({}, (scratch) =>
    peakMemory(scratch, tasks, `: > "$SCRATCH/$SIGNALBOX_TASK_NAME"; sleep ${WAITING_S + 10}`, async (follower) => {
      const allStarted = () => tasks.every(({ name }) => existsSync(join(scratch.folder, name)));
      while (!allStarted() && follower.exitCode === null) await sleep(100);
      await sleep(2000);
      const before = new Map(ownProcesses(scratch).map(({ pid, ticks }) => [pid, ticks]));
      await sleep(WAITING_S * 1000);
      const spent = ownProcesses(scratch).map(({ pid, ticks }) => ({ ticks: ticks - (before.get(pid) ?? 0) }));
      share = sum(spent, 'ticks') / TICKS_PER_SECOND / WAITING_S;
    }),
  );
  report(`${tasks.length} coders running: memory of Signalbox's own processes`, waiting, { most: 200, unit: ' MB' });
  report(`${tasks.length} coders running: share of a core while they wait`, share * 100, { most: 1, unit: '%' });

  const bytes = sized(2 ** 30);
  const print = `yes 'a line of output, as a build might print it' | head -c ${bytes}`;
  const loud = await inScratch({}, (scratch) => peakMemory(scratch, tasks.slice(0, 1), print));
  report(`a coder that prints ${bytes >> 20} MB: memory of Signalbox's own processes`, loud, {
    most: 200,
    unit: ' MB',
  });
}
