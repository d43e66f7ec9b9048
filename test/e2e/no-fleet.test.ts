import { readFileSync } from 'node:fs';
import { afterEach, expect, test } from '@jest/globals';
import { sandboxes } from '../support/sandbox.js';

const sandbox = sandboxes(afterEach);

test('local use neither installs nor mentions Temporal', async () => {
  const { packages } = JSON.parse(readFileSync('package-lock.json', 'utf8'));
  expect(Object.keys(packages).filter((path) => path.includes('@temporalio'))).toEqual([]);

  const box = sandbox({ protocol: { test: 'true', delivery: 'merge' } });
  const commands = [['--help'], ['doctor'], ['config', 'show'], ['run', 'Work']];
  const results = await Promise.all(commands.map((args) => box.text(args)));
  expect(results.map(({ code }) => code)).toEqual([0, 0, 0, 0]);
  expect(JSON.stringify(results)).not.toMatch(/temporal/i);
});

test('a fleet without the SDK gets the install command, and nothing starts', async () => {
  const box = sandbox({ protocol: { fleet: { address: 'fleet.invalid:1' } } });
  const install = `npm install --prefix ${box.env.SIGNALBOX_HOME}/fleet @temporalio/client@`;
  const [run, worker] = await Promise.all([box.text(['run', 'Work']), box.text(['worker'])]);
  expect([run.stderr, worker.stderr]).toEqual([expect.stringContaining(install), expect.stringContaining(install)]);
  expect(worker.stderr).toContain('@temporalio/worker@');
  expect((await box.run(['job', 'list'])).json.jobs).toEqual([]);
});

test('the fleet suite tests the SDK that the install command names', () => {
  const read = (path: string) => JSON.parse(readFileSync(path, 'utf8'));
  expect(read('test/fleet/package.json').dependencies).toEqual(read('package.json').peerDependencies);
});
