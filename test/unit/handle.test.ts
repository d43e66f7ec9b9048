import { expect, test } from '@jest/globals';
import { Store } from '../../src/store/store.js';
import { createRuntime } from '../../src/supervisor/create-runtime.js';
import { handle } from '../../src/supervisor/requests/index.js';
import { caller, setupWith, World } from '../machines/world.js';
import { MemoryDisk } from '../support/memory-disk.js';

test('a change that could not be stored is never given as the reason for a refusal', async () => {
  const disk = new MemoryDisk();
  disk.append = () => {
    throw Object.assign(new Error('The write failed.'), { code: 'EIO' });
  };
  const runtime = createRuntime(new Store(disk), { stateDir: disk.stateDir, broken: () => undefined } as any);
  for (const id of ['first', 'second'])
    await expect(handle(runtime, 'queue_create', { queue: 'nightly' } as any, id)).rejects.toMatchObject({
      code: 'EIO',
    });
});

test('a request that is refused after it has made a job leaves nothing of it', async () => {
  const { runtime, disk } = new World();
  const ask = (name: any, body: object, key: string) =>
    handle(runtime, name, { ...body, caller: { ...caller(), idempotency: { key, asked: '' } } }, key);
  const run = { queue: 'default', setup: setupWith({ delivery: 'merge' }), nonBlocking: false, parallel: 1 };
  await ask('queue_add', { queue: 'default', plan: 'p', path: '/p.md', place: { at: 'back' } }, 'add');
  await ask('queue_run', run, 'first');
  const stored = () => structuredClone([disk.documents, disk.files, disk.audit]);
  const before = stored();

  await expect(
    ask('queue_run', { ...run, setup: setupWith({ delivery: 'merge', test: 'other' }) }, 'second'),
  ).rejects.toMatchObject({ code: 'queue_running' });
  expect(stored()).toEqual(before);
  // The chain goes on from where it stood.
  runtime.engine.send('queue', 'default', { type: 'cancel' });
  runtime.engine.flush();
  const entries = disk.audit
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(entries.length).toBeGreaterThan(before[2].toString().split('\n').length - 1);
  expect(entries.map(({ prev }) => prev)).toEqual(['', ...entries.slice(0, -1).map(({ hash }) => hash)]);
});
