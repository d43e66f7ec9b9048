import { afterEach, expect, test } from '@jest/globals';
import { sandboxes } from '../support/sandbox.js';

const sandbox = sandboxes(afterEach);

test('a task lands beside a local edit to another file', async () => {
  const box = sandbox({ protocol: { delivery: 'merge', test: 'true' } });
  box.write('README.md', 'mine\n');
  expect([(await box.run(['run', 'Work'])).code, box.read('README.md')]).toEqual([0, 'mine\n']);
});
