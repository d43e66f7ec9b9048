import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, describe, expect, test } from '@jest/globals';
import { orchestrators } from '../support/mcp.js';
import { leave, made, seen, task, until, writePlan } from '../support/plans.js';
import { sandboxes, waitFor, type Sandbox } from '../support/sandbox.js';
import { openFixture } from '../support/stored.js';
import { ONE_TRY } from './scenes.js';

const connect = orchestrators(afterEach);
const sandbox = sandboxes(afterEach);

describe("after a person's land under delivery: branch", () => {
  async function kept() {
    const box = sandbox({ protocol: { delivery: 'branch', test: 'gate' } });
    box.script('gate', 'true');
    const { json } = await box.run(['run', 'Work']);
    expect(json.delivery.outcome).toBe('kept');
    return { box, id: json.task_id as string };
  }

  /** The land, and so many retries after it, meet a file of the person's in the checkout. */
  async function bounced(retries: number) {
    const { box, id } = await kept();
    box.write('work.txt', 'in the way');
    for (const args of [['land'], ...Array(retries).fill(['run', '--retry'])])
      expect((await box.run([...args, id])).json.delivery.outcome).toBe('checkout_dirty');
    box.git('clean', '-fq');
    return { box, id };
  }

  /** The land, or the retry after a bounced one, is cancelled while the train tests it. */
  async function cancel(box: Sandbox, args: string[]) {
    box.script('gate', `touch "$SCRATCH/testing"; ${until('go')}`);
    const { job_id } = (await box.run([...args, '--background'])).json;
    await seen(box, 'testing');
    expect((await box.run(['job', 'cancel', job_id])).json.status).toBe('cancelled');
    leave(box, 'go');
  }

  async function expectKept(box: Sandbox, task_id: string, asked: object = { append_spec: 'Add more.txt' }) {
    const base = box.git('rev-parse', 'main');
    box.setCoder('echo good > work.txt; echo more > more.txt');
    const job = await (await connect(box)).finish('retry_job', { task_id, ...asked });
    expect([job.status, job.delivery.outcome, box.git('rev-parse', 'main')]).toEqual(['unmerged', 'kept', base]);
  }

  test.each([0, 1, 2])("and bounced retries of theirs (%i), an orchestrator's new work is kept", async (retries) => {
    const { box, id } = await bounced(retries);
    await expectKept(box, id);
  });

  test.each([
    ['with no guidance', {}],
    ['from a fresh start', { fresh_start: true }],
  ])("and a bounced retry of theirs, an orchestrator's retry %s is kept", async (_, asked) => {
    const { box, id } = await bounced(1);
    await expectKept(box, id, asked);
  });

  test("that they cancelled, an orchestrator's new work is kept", async () => {
    const { box, id } = await kept();
    await cancel(box, ['land', id]);
    await expectKept(box, id);
  });

  test("and a retry that they cancelled, an orchestrator's new work is kept", async () => {
    const { box, id } = await bounced(0);
    await cancel(box, ['run', '--retry', id]);
    await expectKept(box, id);
  });

  test.each(['bounced', 'bounced-retry'])(
    "stored in format 1 (%s), an orchestrator's new work is kept",
    async (name) => {
      const box = sandbox();
      await expectKept(box, openFixture(box, name).tasks.work!);
    },
  );

  test.each([0, 1])('and bounced retries (%i), their own retry lands it', async (retries) => {
    const { box, id } = await bounced(retries);
    expect([(await box.run(['run', '--retry', id])).code, made(box), box.launches]).toEqual([0, ['work'], 1]);
  });
});

test("an orchestrator's retry of a plan does not inherit a person's --delivery merge", async () => {
  const box = sandbox({ protocol: { ...ONE_TRY, delivery: 'branch', test: 'true' }, coder: 'true' });
  writePlan(box, 'p', task('a'));
  const first = (await box.run(['run', '--plan', 'p'])).json;
  const { job_id } = (await box.run(['job', 'retry', first.job_id, '--delivery', 'merge'])).json;
  box.setCoder('echo good > "$SIGNALBOX_TASK_NAME.txt"');
  writePlan(box, 'p', task('a', { description: 'Make a.txt.' }), task('b'));
  const job = await (await connect(box)).finish('retry_job', { job_id });
  expect([job.status, job.delivery.outcome, made(box)]).toEqual(['unmerged', 'kept', []]);
});

describe('a retry gets past', () => {
  const truncated = (text: string) => text.slice(0, text.length / 2);
  const DAMAGE: [string, (text: string) => string][] = [
    ['truncated', truncated],
    ['garbage', () => '\0\0not json'],
    ['null', () => 'null'],
    ['[]', () => '[]'],
  ];

  /** A task whose work is good, halted by a validator that gave no verdict and has since been mended. */
  async function halted(protocol: object = {}) {
    const validators = [
      { id: 'passes', command: 'true' },
      { id: 'lint', command: 'test -f "$SCRATCH/mended" || exit 127' },
    ];
    const box = sandbox({ protocol: { ...ONE_TRY, validators, ...protocol } });
    const { json } = await box.run(['run', 'Work']);
    expect(json.halt.halt_type).toBe('validator_error');
    await waitFor(async () => (await box.run(['task', 'show', json.task_id])).json.worktree);
    leave(box, 'mended');
    return { box, id: json.task_id as string };
  }

  function damage(box: Sandbox, folder: string, ending: string, how: (text: string) => string) {
    const names = readdirSync(join(box.stateDir, folder)).filter((name) => name.endsWith(ending));
    expect(names).not.toEqual([]);
    for (const file of names.map((name) => join(box.stateDir, folder, name))) box.write(file, how(box.read(file)!));
  }

  async function expectLanded(box: Sandbox, id: string, ...guidance: string[]) {
    const { json } = await box.run(['run', '--retry', id, ...guidance]);
    expect([json.halt, json.status, made(box)]).toEqual([null, 'completed', ['work']]);
    expect([(await box.run(['task', 'show', id])).json.error, box.launches]).toEqual([undefined, 1 + guidance.length]);
  }

  describe.each([
    ['judging resumes', []],
    ['a coder goes on', ['Go on']],
  ])('where %s,', (_, guidance) => {
    test.each(DAMAGE)("an attempt's result.json that is %s", async (_, how) => {
      const { box, id } = await halted();
      damage(box, `tasks/${id}/attempts/1`, 'result.json', how);
      await expectLanded(box, id, ...guidance);
    });

    test('a truncated list of what prepare made', async () => {
      const { box, id } = await halted({ prepare: { command: 'echo > built.txt', inputs: ['README.md'] } });
      damage(box, 'worktrees', '.made', truncated);
      await expectLanded(box, id, ...guidance);
    });
  });

  test.each(DAMAGE)('a cached verdict that is %s', async (_, how) => {
    const { box, id } = await halted();
    damage(box, 'verdicts', '.json', how);
    await expectLanded(box, id);
  });
});

test('a task that refuses to be reopened leaves no job queued', async () => {
  const validators = [{ id: 'doubt', command: 'gate', severity: 'warn' }];
  const box = sandbox({ protocol: { ...ONE_TRY, validators } });
  writePlan(box, 'p', task('work'));
  box.script('gate', 'exit 127');
  const [{ task_id }] = (await box.run(['run', '--plan', 'p'])).json.tasks;
  const record = join(box.stateDir, 'plans/p/state.json');
  const backup = box.read(record)!;
  box.script('gate', 'exit 1');
  expect((await box.run(['run', '--retry', task_id])).json.halt.halt_type).toBe('escalate');

  // Restored from a backup, the plan takes its task for one that may run again, but the task waits for a person.
  await waitFor(() => !box.supervisor, 'the supervisor to leave');
  box.write(record, backup);
  const { code } = await box.run(['run', '--plan', 'p']);
  const { jobs } = (await box.run(['job', 'list'])).json;
  const { state } = (await box.run(['task', 'show', task_id])).json;
  // The clean-up would wait for ever to cancel a job that nothing runs.
  await box.killSupervisor();
  rmSync(box.stateDir, { recursive: true });
  expect(jobs.filter(({ exit_code }: any) => exit_code === null)).toEqual([]);
  expect([code === 0, state, box.launches]).toEqual([false, 'halted.escalate', 2]);
});
