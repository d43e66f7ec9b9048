import { readFileSync, rmSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach, describe, expect, test } from '@jest/globals';
import { listFolder } from '../../src/system/files.js';
import { processesOf } from '../support/processes.js';
import { recordsOf } from '../support/records.js';
import { Sabotage, sabotagedBuild } from '../support/sabotage.js';
import { sandboxes, waitFor, type Sandbox, type SandboxOptions } from '../support/sandbox.js';

const sandbox = sandboxes(afterEach);
const build = sabotagedBuild();
afterAll(build.remove);

const MERGE = { delivery: 'merge', test: 'true' };
const WORK = 'echo done > "$SIGNALBOX_TASK_ID.txt"';
const HOLD = 'until [ -e "$SCRATCH/go" ]; do sleep 0.05; done';
const go = (box: Sandbox) => writeFileSync(join(box.scratch, 'go'), '');
const submit = async (box: Sandbox, ...args: string[]) => (await box.run(['run', ...args, '--background'])).json;
const outcome = async (box: Sandbox, job: string) => (await box.run(['job', 'wait', job])).json;
const record = (box: Sandbox, kind: string, id: string) => join(box.stateDir, `${kind}s`, id, 'state.json');
const isIntact = async (box: Sandbox) => (await box.run(['audit', 'verify'])).json.valid;

const section = (name: string) =>
  `## Task: ${name} — T\n### Description\nWork.\n### Acceptance Criteria\n- [ ] it holds [shell: true]\n`;
const PLAN = { 'plan.md': `# PRD: Two\n${section('a')}${section('b')}` };

/** Stops the supervisor once so many tasks are in a state, with all its steps in their records. */
async function stopWhen(box: Sandbox, count: number, state = 'coding') {
  const reached = () => recordsOf(box, 'task').filter((task) => task.state === state).length === count;
  await waitFor(() => box.launches === count && reached() && box.read(join(box.stateDir, 'journal.log')) === '');
  process.kill(box.supervisor!.pid, 'SIGTERM');
  await waitFor(() => !box.supervisor);
}

describe('commands at once', () => {
  test('twenty submissions make twenty jobs, each coded once, and an intact audit chain', async () => {
    const box = sandbox({ protocol: { test: 'true', confinement: 'off' }, coder: WORK });
    const jobs = await Promise.all(Array.from({ length: 20 }, (_, index) => submit(box, `Work ${index}`)));
    expect(new Set(jobs.map(({ job_id }) => job_id)).size).toBe(20);
    await waitFor(() => recordsOf(box, 'job').every(({ state }) => state === 'unmerged'), 'the jobs', 90_000);
    expect([recordsOf(box, 'job').length, box.launches, await isIntact(box)]).toEqual([20, 20, true]);
  });

  test('two that run one plan share its job', async () => {
    const box = sandbox({ protocol: MERGE, files: PLAN, coder: `${HOLD}; ${WORK}` });
    const [first, second] = await Promise.all([1, 2].map(() => submit(box, '--plan', 'plan.md')));
    go(box);
    expect([second.job_id, (await outcome(box, first.job_id)).status]).toEqual([first.job_id, 'completed']);
    expect(box.launches).toBe(2);
  });
});

describe('a disk that refuses writes', () => {
  function failing(options: SandboxOptions) {
    const box = sandbox({ ...options, cli: build.cli });
    const disk = new Sabotage((box.env.SABOTAGE = join(box.scratch, 'sabotage')));
    disk.failWrites(null);
    return { box, disk };
  }

  test('for lack of room: nothing is acknowledged, and work goes on by itself once there is room', async () => {
    const { box, disk } = failing({ protocol: MERGE, coder: `${HOLD}; ${WORK}` });
    const { job_id } = await submit(box, 'First');
    await waitFor(() => box.launches === 1);
    disk.failWrites('ENOSPC');
    expect(await submit(box, 'Second')).toMatchObject({ ok: false, error: { code: 'disk_full' } });
    go(box);
    disk.failWrites(null);
    await waitFor(() => recordsOf(box, 'job')[0]?.state === 'completed');
    expect(recordsOf(box, 'job').map(({ context }) => context.id)).toEqual([job_id]);
    expect([box.launches, await isIntact(box)]).toEqual([1, true]);
  });

  test('for another reason: supervisors stop restarting, and a follower is told why', async () => {
    const { box, disk } = failing({ protocol: MERGE, coder: `${HOLD}; ${WORK}` });
    const { job_id } = await submit(box, 'Work');
    await waitFor(() => box.launches === 1);
    disk.failWrites('EIO', '{"format"');
    go(box);
    await waitFor(() => processesOf(box).length === 0, 'the restarts to end');
    const { error } = await outcome(box, job_id);
    expect(error).toMatchObject({ code: 'supervisor_unavailable', message: expect.stringContaining('EIO') });
    disk.failWrites(null);
    expect([(await outcome(box, job_id)).status, box.launches]).toEqual(['completed', 1]);
  });
});

describe('a damaged record', () => {
  const truncate = (path: string) => truncateSync(path, 100);
  const zero = (path: string) => writeFileSync(path, Buffer.alloc(statSync(path).size));

  test('of a task is named and fails its job; its work is kept, and other jobs go on', async () => {
    const box = sandbox({ protocol: MERGE, coder: `${WORK}; pwd >> "$SCRATCH/places"; ${HOLD}` });
    const jobs = [];
    for (const spec of ['Cut', 'Zeroed', 'Deleted', 'Sound']) jobs.push(await submit(box, spec));
    const places = () => (box.read('../scratch/places') ?? '').trim().split('\n');
    await waitFor(() => places().length === 4);
    await stopWhen(box, 4);
    [truncate, zero, rmSync].forEach((damage, index) => damage(record(box, 'task', jobs[index].task_id)));

    await box.run(['status']);
    await waitFor(() => recordsOf(box, 'job').filter(({ state }) => state === 'failed').length === 3);
    go(box);
    expect((await outcome(box, jobs.pop().job_id)).status).toBe('completed');
    await box.run(['prune']);
    for (const { job_id, task_id } of jobs) {
      const halt = { halt_type: 'environment_error', hint: expect.stringContaining(record(box, 'task', task_id)) };
      const job = await outcome(box, job_id);
      expect(job).toMatchObject({ status: 'failed', exit_code: 1, halt });
      expect(box.read(`${/work is in (.*)\.$/.exec(job.halt.hint)![1]}/${task_id}.txt`)).toBe('done\n');
    }
    expect((await box.run(['task', 'list'])).json.damaged).toHaveLength(3);
    expect((await box.run(['status'])).json.active).toEqual([]);
  });

  test("of a plan's task stops only that task, and --reset starts over", async () => {
    const box = sandbox({ protocol: MERGE, files: PLAN, coder: `${HOLD}; ${WORK}` });
    const { job_id } = await submit(box, '--plan', 'plan.md');
    await stopWhen(box, 2);
    zero(record(box, 'task', recordsOf(box, 'task')[0]!.context.identity.id));
    go(box);
    const { exit_code, tasks } = await outcome(box, job_id);
    expect([exit_code, tasks?.map(({ status }: any) => status)]).toEqual([5, ['errored', 'completed']]);
    expect((await box.run(['run', '--plan', 'plan.md', '--reset'])).code).toBe(0);
  });

  test('of a plan fails its job, and its running tasks still land', async () => {
    const box = sandbox({ protocol: MERGE, files: PLAN, coder: `${HOLD}; ${WORK}` });
    const { job_id } = await submit(box, '--plan', 'plan.md');
    await stopWhen(box, 2);
    truncate(record(box, 'plan', 'plan'));
    go(box);
    await waitFor(() => recordsOf(box, 'task').every(({ state }) => state === 'done.merged'));
    expect((await outcome(box, job_id)).halt.hint).toContain(record(box, 'plan', 'plan'));
  });

  test('of a job halts its task, and a retry lands the work', async () => {
    const box = sandbox({
      protocol: MERGE,
      coder: `mkdir "$SCRATCH/once" && { ${WORK}; touch "$SCRATCH/wrote"; ${HOLD}; }; true`,
    });
    const { job_id, task_id } = await submit(box, 'Work');
    await waitFor(() => box.read('../scratch/wrote') !== null);
    await stopWhen(box, 1);
    zero(record(box, 'job', job_id));
    expect((await outcome(box, job_id)).error.message).toContain(record(box, 'job', job_id));
    await waitFor(() => recordsOf(box, 'task')[0]?.state === 'halted.environment_error');
    expect([(await box.run(['run', '--retry', task_id])).code, box.read(`${task_id}.txt`)]).toEqual([0, 'done\n']);
  });

  test('of a train halts those on it or boarding it, until it is deleted', async () => {
    const box = sandbox({ protocol: { ...MERGE, test: `[ ! -f other.txt ] || ${HOLD}` } });
    box.setCoder(`${WORK}; until [ -e "$SCRATCH/moved" ]; do sleep 0.05; done`);
    const { job_id, task_id } = await submit(box, 'Work');
    await waitFor(() => box.launches === 1);
    box.commit({ 'other.txt': 'meanwhile' });
    box.write('../scratch/moved', '');
    await stopWhen(box, 1, 'delivering.onTrain');
    zero(record(box, 'train', 'main'));
    go(box);
    const retry = async () => (await box.run(['run', '--retry', task_id])).json;
    for (const { halt } of [await outcome(box, job_id), await retry()])
      expect(halt.hint).toContain(record(box, 'train', 'main'));
    rmSync(join(box.stateDir, 'trains/main'), { recursive: true });
    expect([(await retry()).status, box.launches]).toEqual(['completed', 1]);
  });
});

test('a record of a newer format is refused, untouched, and other jobs go on', async () => {
  const box = sandbox({ protocol: MERGE, coder: `${HOLD}; ${WORK}` });
  const { job_id, task_id } = await submit(box, 'Work');
  await stopWhen(box, 1);
  const path = record(box, 'task', task_id);
  const current = readFileSync(path, 'utf8');
  const newer = current.replace(/"format":\d+/, '"format":99');
  writeFileSync(path, newer);
  go(box);
  expect((await box.run(['run', 'Other work'])).code).toBe(0);
  const refusal = { code: 'newer_format', message: expect.stringContaining(path) };
  for (const command of [`job wait ${job_id}`, `job cancel ${job_id}`, `task abandon ${task_id}`])
    expect((await box.run(command.split(' '))).json.error).toMatchObject(refusal);
  expect(readFileSync(path, 'utf8')).toBe(newer);
  writeFileSync(path, current);
  await box.killSupervisor();
  expect([(await outcome(box, job_id)).status, box.launches]).toEqual(['completed', 2]);
});

test('a job that format 1 stored for a refused event is ended by the next supervisor', async () => {
  const box = sandbox({ protocol: MERGE });
  const { job_id } = (await box.run(['run', 'Work'])).json;
  await box.killSupervisor();
  const orphan = `${job_id.slice(0, -4)}zzzz`;
  const { snapshot, ...rest } = JSON.parse(readFileSync(record(box, 'job', job_id), 'utf8'));
  const { by, ...origin } = snapshot.context.origin;
  const context = { ...snapshot.context, id: orphan, rootId: orphan, origin, outcome: null };
  box.write(record(box, 'job', orphan), JSON.stringify({ ...rest, format: 1, snapshot: { value: 'queued', context } }));
  box.write(join(box.stateDir, `active/job.${orphan}`), '');
  rmSync(join(box.stateDir, 'jobs.index'));
  expect(await outcome(box, orphan)).toMatchObject({ status: 'failed', halt: { reason: 'never_started' } });
});

test('lost indexes and a corrupt journal hide no job and stop no work', async () => {
  const box = sandbox({ protocol: MERGE, coder: `${HOLD}; ${WORK}` });
  const { job_id } = await submit(box, 'Work');
  await stopWhen(box, 1);
  rmSync(join(box.stateDir, 'jobs.index'));
  truncateSync(join(box.stateDir, 'tasks.index'), 30);
  writeFileSync(join(box.stateDir, 'journal.log'), '\0\0\0\nnot JSON\n');
  expect((await box.run(['job', 'list'])).json.jobs).toMatchObject([{ job_id, status: 'running' }]);
  go(box);
  expect([(await outcome(box, job_id)).status, box.launches, await isIntact(box)]).toEqual(['completed', 1, true]);
});

describe('what a killed git leaves', () => {
  test('a half-made worktree and a lock on a task branch are cleared by the next supervisor', async () => {
    const box = sandbox({ protocol: MERGE, coder: `${HOLD}; ${WORK}` });
    const { job_id, task_id } = await submit(box, 'Work');
    await stopWhen(box, 1);
    box.write(`.git/refs/heads/signalbox/${task_id}.lock`, '');
    const path = join(box.home, 'check-9');
    const unmade = { gitDir: null, owner: null, commit: null, stage: 'unset', port: 0, prepared: null };
    box.write(
      join(box.stateDir, 'worktrees/check-9.json'),
      JSON.stringify({ name: 'check-9', purpose: 'check', path, ...unmade }),
    );
    box.write('.git/worktrees/check-9/gitdir', `${path}/.git\n`);
    box.write('.git/worktrees/check-9/commondir', '');
    go(box);
    expect([(await outcome(box, job_id)).status, box.launches]).toEqual(['completed', 1]);
    expect(listFolder(join(box.repo, '.git/worktrees'))).not.toContain('check-9');
  });

  test("a lock on a plan's branch does not stop its train", async () => {
    const box = sandbox({ protocol: { test: 'true' }, files: PLAN, coder: `${HOLD}; ${WORK}` });
    const { job_id } = await submit(box, '--plan', 'plan.md');
    await waitFor(() => box.launches === 2);
    box.write('.git/refs/heads/signalbox/plan/plan.lock', '');
    go(box);
    expect((await outcome(box, job_id)).tasks).toMatchObject([{ status: 'completed' }, { status: 'completed' }]);
  });
});
