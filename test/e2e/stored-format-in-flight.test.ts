// Work that the release with format 1 left under way is finished, and no coder that had finished runs again.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test } from '@jest/globals';
import { orchestrators } from '../support/mcp.js';
import { coded, made } from '../support/plans.js';
import { sandboxes, type Sandbox } from '../support/sandbox.js';
import { endWaitsAt, expectSoundAudit, GOOD_CODER, openFixture } from '../support/stored.js';

const connect = orchestrators(afterEach);
const sandbox = sandboxes(afterEach);

/** Waits for the latest job of a task or a plan, and gives it. */
async function endOf(box: Sandbox, ...view: string[]) {
  const { job_id } = (await box.run(view)).json;
  return (await box.run(['job', 'wait', job_id])).json;
}

test('a batch on the train lands, and the task that needs it runs', async () => {
  const box = sandbox();
  openFixture(box, 'batch');
  expect((await endOf(box, 'plan', 'status', 'batch')).status).toBe('completed');
  expect([made(box), coded(box)]).toEqual([['first', 'last', 'one', 'person', 'three', 'two'], ['last']]);
  await expectSoundAudit(box);
});

test('a repair and a fresh start get the one slot in turn', async () => {
  const box = sandbox();
  const { tasks } = openFixture(box, 'slots');
  box.setCoder(`mkdir "$SCRATCH/slot" || touch "$SCRATCH/shared"\n${GOOD_CODER}\nsleep 0.2; rmdir "$SCRATCH/slot"`);
  const jobs = await Promise.all(
    ['holder', 'repaired', 'fresh'].map((name) => endOf(box, 'task', 'show', tasks[name]!)),
  );
  expect(jobs).toMatchObject([1, 2, 2].map((attempts) => ({ status: 'completed', attempts })));
  // The holder's coder died with the machine, so its attempt is made again. The fresh start has dropped stale.txt.
  expect([coded(box).sort(), box.read('../scratch/shared')]).toEqual([['fresh', 'holder', 'repaired'], null]);
  expect(made(box)).toEqual(['begun', 'fresh', 'half', 'holder', 'repaired']);
  await expectSoundAudit(box);
});

test('a cancel lets a landing end, and nothing starts after it', async () => {
  const box = sandbox();
  const { tasks } = openFixture(box, 'cancels');
  const jobs = [
    await endOf(box, 'task', 'show', tasks.lone!),
    await endOf(box, 'plan', 'status', 'kept'),
    await endOf(box, 'plan', 'status', 'behind'),
  ];
  expect(jobs.map(({ status }) => status)).toEqual(['completed', 'completed', 'cancelled']);
  expect([made(box, 'side'), made(box), coded(box)]).toEqual([['lone'], ['planned'], []]);
  await expectSoundAudit(box);
});

test('a cancel holds when the landing fails', async () => {
  const box = sandbox();
  const { tasks } = openFixture(box, 'cancels');
  // The plan finds its base moved, and the task finds its base being bisected.
  box.commit({ 'person.txt': '' });
  box.git('checkout', '-q', 'side');
  box.git('bisect', 'start');
  const jobs = [await endOf(box, 'task', 'show', tasks.lone!), await endOf(box, 'plan', 'status', 'kept')];
  expect(jobs.map(({ status }) => status)).toEqual(['cancelled', 'cancelled']);
  expect([made(box, 'side'), made(box), coded(box)]).toEqual([[], ['person'], []]);
});

test('a usage limit that has reset spends no attempt, and a live lease is handed in', async () => {
  const box = sandbox();
  const { tasks, capability } = openFixture(box, 'waits');
  endWaitsAt(box, Date.now(), ['until']);
  const mcp = await connect(box);
  const { worktree, prompt } = await mcp.call('task_get', { capability });
  expect(prompt).toContain('Write leased.txt');
  writeFileSync(join(worktree, 'leased.txt'), 'good\n');
  await mcp.call('task_result', { capability });
  for (const id of Object.values(tasks))
    expect(await endOf(box, 'task', 'show', id)).toMatchObject({ status: 'completed', attempts: 1 });
  expect([made(box), coded(box)]).toEqual([['early', 'half', 'leased', 'limited'], ['limited']]);
  await expectSoundAudit(box);
});
