import { afterEach, expect, test } from '@jest/globals';
import { createMachine } from 'xstate';
import { machines } from '../../machines/step.js';
import { sandboxes } from '../support/sandbox.js';

const sandbox = sandboxes(afterEach);

test('every machine is drawn, with no repository', async () => {
  const box = sandbox();
  const chart = async (...args: string[]) => (await box.text(['chart', ...args], { cwd: box.scratch })).stdout;
  for (const [name, { states }] of Object.entries(machines)) {
    const imported = createMachine(JSON.parse(await chart(name, '--format', 'json')));
    expect(Object.keys(imported.states)).toEqual(Object.keys(states));
  }
  expect(await chart('task')).toMatch(/^stateDiagram-v2\n/);
  expect(await chart('train', '--format', 'svg', '--full')).toMatch(/^<svg .*data-state="gating".*<\/svg>\n$/s);
});

test('--id marks the path that a task, its job and its train took', async () => {
  const box = sandbox({ protocol: { delivery: 'merge', test: 'true' } });
  const { task_id, job_id } = (await box.run(['run', 'Work', '--check', 'file-exists: work.txt'])).json;
  const chart = async (machine: string, id: string) => (await box.run(['chart', machine, '--id', id])).json;

  const task = await chart('task', task_id.slice(0, -2));
  expect(task).toMatchObject({ id: task_id, state: 'done.merged' });
  expect(task.chart).toContain('class s_done__merged current');
  expect(task.chart).toMatch(/class \S*s_coding\S* visited/);
  expect(task.chart).not.toMatch(/class \S*s_diagnosing\S* visited/);
  expect((await chart('job', job_id)).state).toBe('completed');
  expect((await chart('train', 'main')).chart).toMatch(/class \S*s_landing\S* visited/);
  expect((await chart('train', 'other')).error).toMatchObject({ code: 'train_not_found', hint: 'These have: main.' });
});

test('an unknown machine is a usage error that names the known ones', async () => {
  const { code, stderr } = await sandbox().text(['chart', 'tsak']);
  expect(code).toBe(64);
  expect(stderr).toContain('task');
});
