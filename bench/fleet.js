// npm run bench:fleet. Workers, server, remote and supervisor all share this machine. It reads /proc, so it needs Linux.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { availableParallelism, cpus } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { installSdk, Server } from '../test/fleet/server.js';
import { median, report, seconds } from './support/numbers.js';
import { assertLanded, independentTasks, landPlan, writePlan } from './support/plan.js';
import { CLI, inScratch } from './support/scratch.js';

// All workers share these cores, so the more and the shorter the tasks, the more it is the cores that are measured.
const SHAPES = [
  { count: 12, coderSeconds: 10, coders: 1 },
  { count: 24, coderSeconds: 6, coders: 2 },
];
const MS_PER_TICK = 10;
const ms = { unit: ' ms' };

let fleets = 0;

/** Starts a worker with a home and a clone of its own. */
function startWorker(scratch, name, coders) {
  const home = join(scratch.folder, name);
  installSdk(join(home, '.signalbox'));
  scratch.git('clone', '-q', '-b', 'main', '../remote.git', join(home, 'clone'));
  const options = {
    cwd: join(home, 'clone'),
    env: { ...scratch.env, HOME: home },
    stdio: ['ignore', 'pipe', 'inherit'],
  };
  const child = spawn(process.execPath, [CLI, 'worker', '--concurrency', String(coders)], options);
  const joined = new Promise((resolve, reject) => {
    child.stdout.on('data', (text) => String(text).includes(' joined ') && resolve());
    child.on('exit', (code) => reject(new Error(`A worker exited with ${code}.`)));
  });
  return { child, joined };
}

/** `use` gets a scratch repository whose workers have joined, and its protocol. */
function inFleet(server, count, coders, use) {
  return inScratch({}, async (scratch) => {
    const fleet = { address: server.address, task_queue: `bench-${fleets++}` };
    // Spare slots keep a step waiting for each worker that comes free.
    const protocol = { fleet, limits: { concurrency: 2 * count * coders } };
    installSdk(join(scratch.env.HOME, '.signalbox'));
    writePlan(scratch, [], protocol);
    scratch.git('add', '--all');
    scratch.git('commit', '-q', '-m', 'Name the fleet');
    scratch.git('clone', '-q', '--bare', '.', '../remote.git');
    scratch.git('remote', 'add', 'origin', '../remote.git');
    const workers = Array.from({ length: count }, (_, index) => startWorker(scratch, `worker-${index}`, coders));
    try {
      await Promise.all(workers.map(({ joined }) => joined));
      return await use(scratch, protocol);
    } finally {
      await Promise.all(workers.map(({ child }) => child.kill('SIGTERM') && once(child, 'exit')));
    }
  });
}

/** Milliseconds of CPU: the process's own, and that of the children that it has outlived. */
function cpuOf(pid) {
  const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ').slice(11, 15);
  const [user, system, childUser, childSystem] = fields.map((ticks) => ticks * MS_PER_TICK);
  return { own: user + system, git: childUser + childSystem };
}

async function throughput(server, { count: size, coderSeconds, coders }) {
  const tasks = independentTasks(size, () => coderSeconds);
  let first;
  for (const count of [1, 2, 4]) {
    const took = await inFleet(server, count, coders, (scratch, protocol) => landPlan(scratch, tasks, protocol));
    first ??= took;
    const rate = `${seconds(took)}, ${((size / took) * 60).toFixed(1)} tasks a minute`;
    const name = `${size} tasks of ${coderSeconds} s on ${count} × ${coders} coders: ${rate}`;
    report(name, first / took, count === 4 ? { least: 3 } : {});
  }
}

async function costOfTask(scratch, protocol) {
  const tasks = independentTasks(64);
  const took = landPlan(scratch, tasks, protocol);
  const pid = scratch.supervisorPid;
  let cpu = cpuOf(pid);
  // Its clean-up counts too, and its git is accounted for only at the end.
  while (scratch.supervisorPid) {
    cpu = cpuOf(pid);
    await sleep(50);
  }
  report(`${tasks.length} instant tasks: the whole machine's time for each`, (took * 1000) / tasks.length, ms);
  report("the supervisor's own CPU for each", cpu.own / tasks.length, ms);
  report("the CPU of its git for each, the remote's side included", cpu.git / tasks.length, ms);
}

/** With one task at a time a step meets no line, so this is what the way to a worker and back takes. */
function roundTrip(scratch, protocol) {
  const tasks = independentTasks(9, undefined, 'lone').map((task, index, all) => ({
    ...task,
    needs: index > 0 ? [all[index - 1].name] : [],
  }));
  landPlan(scratch, tasks, protocol, 'chain');
  const { tasks: landed } = JSON.parse(scratch.signalbox('task', 'list', '--json', '--limit', '9').stdout);
  const judging = landed.map(({ task_id }) => {
    const { history } = JSON.parse(readFileSync(join(scratch.stateDir, 'tasks', task_id, 'state.json'), 'utf8'));
    const index = history.findIndex(({ state }) => state === 'judging');
    return history[index + 1].at - history[index].at;
  });
  report('an instant check, there and back (median of 9)', median(judging), ms);
}

async function costOfWatching(scratch, protocol) {
  const tasks = independentTasks(32, () => 40, 'long');
  const plan = writePlan(scratch, tasks, protocol, 'long');
  const { job_id } = JSON.parse(scratch.signalbox('run', '--plan', plan, '--background', '--json').stdout);
  const log = join(scratch.stateDir, 'jobs', job_id, 'output.log');
  const coding = () => (existsSync(log) ? (readFileSync(log, 'utf8').match(/coding on/g)?.length ?? 0) : 0);
  while (coding() < tasks.length && scratch.supervisorPid) await sleep(200);
  const before = cpuOf(scratch.supervisorPid).own;
  await sleep(15_000);
  const spent = cpuOf(scratch.supervisorPid).own - before;
  scratch.signalbox('job', 'wait', job_id);
  assertLanded(scratch, tasks);
  report(
    `the supervisor's CPU for each minute of a coder, with ${tasks.length} running`,
    (spent * 4) / tasks.length,
    ms,
  );
}

console.log(`${availableParallelism()} cores of ${cpus()[0].model}, Node.js ${process.version}`);
const server = new Server();
try {
  await server.start();
  for (const shape of SHAPES) await throughput(server, shape);
  await inFleet(server, 2, 16, async (scratch, protocol) => {
    for (const measure of [costOfTask, roundTrip, costOfWatching]) await measure(scratch, protocol);
  });
} finally {
  await server.remove();
}
