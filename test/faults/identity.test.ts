import { appendFileSync, existsSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, describe, expect, test } from '@jest/globals';
import { sandboxes, waitFor, type Sandbox } from '../support/sandbox.js';
import { filesOn, meanwhile, MERGE, ONE_TRY, PAUSE, paused, planOf, sh } from './scenes.js';

const sandbox = sandboxes(afterEach);
const BY_NAME = 'echo done > "$SIGNALBOX_TASK_NAME.txt"';
const [ONE, TWO] = ['specs/1/tasks.md', 'specs/2/tasks.md'];

describe('a plan is its path', () => {
  test('two files of one stem share no task, and the stem is refused with the choices', async () => {
    const plan = (file: string) => planOf({ T1: [] }).replace('T1.txt', file);
    const box = sandbox({
      protocol: ONE_TRY,
      coder: 'if grep -q second.txt; then echo > second.txt; else echo > rejected.txt; fi',
      files: { [ONE]: plan('first.txt'), [TWO]: plan('second.txt') },
    });
    expect((await box.run(['run', '--plan', ONE])).json).toMatchObject({ ok: true, plan_name: 'tasks' });
    const second = await box.run(['run', '--plan', TWO]);
    expect([second.code, second.json.plan_name]).toEqual([0, 'specs-2-tasks']);
    expect(filesOn(box, 'main')).toEqual(['second.txt', ONE, TWO]);
    const { error } = (await box.run(['plan', 'status', 'tasks'])).json;
    expect(error).toMatchObject({ code: 'ambiguous_plan', message: expect.stringMatching(/specs-1-tasks.*specs-2/) });
    const first = (await box.run(['plan', 'status', '1/tasks'])).json;
    expect(first).toMatchObject({ plan_name: 'specs-1-tasks', tasks: [{ status: 'blocked' }] });
  });

  test('two that start at once are two plans, and each lands by the move that it prints', async () => {
    const files = { [ONE]: planOf({ a: [] }), [TWO]: planOf({ b: [] }) };
    const box = sandbox({ protocol: { ...MERGE, delivery: 'branch' }, coder: BY_NAME, files });
    await Promise.all([ONE, TWO].map((path) => box.run(['run', '--plan', path])));
    for (const path of [ONE, TWO]) {
      const { next } = (await box.run(['plan', 'status', path])).json;
      sh(box, next.find(({ action }: any) => action === 'land').command);
    }
    expect(filesOn(box, 'main')).toEqual(['a.txt', 'b.txt', ONE, TWO]);
  });

  test('a moved file carries on, and another plan in the place of a deleted one does not', async () => {
    const box = sandbox({ protocol: MERGE, coder: BY_NAME, files: { [ONE]: planOf({ a: [] }) } });
    await box.run(['run', '--plan', ONE]);
    box.git('rm', '-q', ONE);
    box.commit({ 'done/first.md': planOf({ a: [], b: ['a'] }) });
    expect([(await box.run(['run', '--plan', 'done/first.md'])).code, box.launches]).toEqual([0, 2]);
    box.git('rm', '-q', 'done/first.md');
    box.commit({ 'next/first.md': planOf({ c: [] }) });
    expect((await box.run(['plan', 'status', 'next/first.md'])).json.state).toBe('new');
  });
});

test.each([
  ['plan.md', planOf({ b: [] })],
  ['.signalbox/protocol.yml', 'build: make\n'],
])('UTF-16 appended to %s is refused, naming the cause', async (file, text) => {
  const box = sandbox({ protocol: MERGE, files: { 'plan.md': planOf({ a: [] }) } });
  appendFileSync(join(box.repo, file), Buffer.from(text, 'utf16le'));
  const { json } = await box.run(['run', '--plan', 'plan.md']);
  expect([json.error.message, box.launches]).toEqual([expect.stringContaining('UTF-16'), 0]);
});

describe('state belongs to one repository', () => {
  /** Halts a task and fixes it by hand. */
  async function fixedTask(box: Sandbox): Promise<{ id: string; worktree: string }> {
    const id = (await box.run(['run', 'Work', '--check', 'file-exists: fix.txt'])).json.task_id;
    const worktree = await waitFor(async () => (await box.run(['task', 'show', id])).json.worktree as string);
    box.write(join(worktree, 'fix.txt'), 'fixed\n');
    return { id, worktree };
  }

  test('a copy made while a job runs leaves that job to the original, and lands its own', async () => {
    const coder = `if grep -q Other; then echo > other.txt; else ${PAUSE}; echo > work.txt; fi`;
    const box = sandbox({ protocol: MERGE, coder });
    const cwd = join(box.folder, 'copy');
    const original = await meanwhile(box, async () => {
      const { supervisor } = box;
      sh(box, 'cp -a . ../copy');
      expect((await box.run(['run', 'Other'], { cwd })).code).toBe(0);
      await box.run(['prune'], { cwd });
      expect(box.supervisor).toEqual(supervisor);
    });
    expect([original.code, filesOn(box, 'main'), box.launches]).toEqual([0, ['work.txt'], 2]);
    expect(sh(box, 'ls', cwd)).toBe('README.md\nother.txt');
    expect((await box.run(['job', 'status', original.json.job_id], { cwd })).json.status).toBe('cancelled');
  });

  test("a copy retries a halted task in a worktree of its own, and the original's stays", async () => {
    const box = sandbox({ protocol: ONE_TRY });
    const { id, worktree } = await fixedTask(box);
    const cwd = join(box.folder, 'copy');
    sh(box, 'cp -a . ../copy');
    expect((await box.run(['task', 'show', id], { cwd })).json.worktree).not.toBe(worktree);
    expect((await box.run(['run', '--retry', id], { cwd })).code).toBe(0);
    await box.run(['prune'], { cwd });
    expect([box.read('../copy/fix.txt'), filesOn(box, 'main')]).toEqual(['fixed\n', []]);
    expect(sh(box, 'git status --short', worktree)).toBe('?? fix.txt');
  });

  test("a copy does not land in the original's second checkout", async () => {
    const box = sandbox({ protocol: { ...MERGE, base: 'main' } });
    sh(box, 'git switch -qc mine; git worktree add -q ../second main; cp -a . ../copy');
    expect((await box.run(['run', 'Work'], { cwd: join(box.folder, 'copy') })).code).toBe(0);
    expect([filesOn(box, 'main'), existsSync(join(box.folder, 'second/work.txt'))]).toEqual([[], false]);
  });

  test('a plan that is running when its repository moves finishes there', async () => {
    const files = { [ONE]: planOf({ a: [], b: ['a'] }) };
    const box = sandbox({ protocol: MERGE, coder: `${PAUSE}; ${BY_NAME}`, files });
    const { job_id } = (await box.run(['run', '--plan', ONE, '--background'])).json;
    await paused(box);
    const cwd = join(box.folder, 'moved');
    renameSync(box.repo, cwd);
    box.write('../scratch/go', '');
    expect((await box.run(['job', 'wait', job_id], { cwd })).json).toMatchObject({ status: 'completed' });
    expect([box.read('../moved/b.txt'), existsSync(box.repo)]).toEqual(['done\n', false]);
  });

  test.each([true, false])('a move is followed, and a fix by hand lands (owner on record: %s)', async (recorded) => {
    const box = sandbox({ protocol: ONE_TRY });
    const { id } = await fixedTask(box);
    if (!recorded) rmSync(join(box.stateDir, 'owner.json'));
    const cwd = join(box.folder, 'moved');
    renameSync(box.repo, cwd);
    expect((await box.run(['run', '--retry', id], { cwd })).code).toBe(0);
    expect([box.read('../moved/fix.txt'), box.launches, existsSync(box.repo)]).toEqual(['fixed\n', 1, false]);
    expect((await box.run(['audit', 'verify'], { cwd })).json.valid).toBe(true);
  });
});

test.each([false, true])('a home deleted under a coder is a fault (supervisor killed: %s)', async (killed) => {
  const box = sandbox({ protocol: MERGE, coder: `echo > work.txt; ${PAUSE}` });
  const { job_id, task_id } = (await box.run(['run', 'Work', '--background'])).json;
  await paused(box);
  if (killed) await box.killSupervisor();
  rmSync(join(box.home, '.signalbox'), { recursive: true });
  box.write('../scratch/go', '');
  const { halt } = (await box.run(['job', 'wait', job_id])).json;
  expect(halt).toMatchObject({ halt_type: 'environment_error', reason: 'worktree_lost' });
  expect([(await box.run(['run', '--retry', task_id])).code, filesOn(box, 'main')]).toEqual([0, ['work.txt']]);
});
