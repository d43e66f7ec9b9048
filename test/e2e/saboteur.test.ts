import { join } from 'node:path';
import { afterAll, expect, test } from '@jest/globals';
import { Sabotage, sabotagedBuild } from '../support/sabotage.js';
import { sandboxes } from '../support/sandbox.js';

const build = sabotagedBuild();
const sandbox = sandboxes(afterAll);
afterAll(build.remove);

// The saboteur knows a boundary by the text that the product writes. If that text changes, the torture test still
// passes, but no longer kills there.
test('the saboteur finds every kind of boundary', async () => {
  const box = sandbox({ cli: build.cli, protocol: { delivery: 'merge', test: 'true' } });
  const sabotage = new Sabotage((box.env.SABOTAGE = join(box.scratch, 'sabotage')));
  sabotage.order({ only: '^no boundary$' });
  expect((await box.run(['run', 'Work'])).code).toBe(0);

  const kinds = [
    ...['worktree', 'commit-tree', 'update-ref', 'checkout'].map((verb) => `after starting git ${verb} in \\w`),
    'after starting the child coder',
    'after starting the child land',
    'after saving task done.merged',
    'before renameSync in \\w',
    'half-way through writing in \\w',
    'before answering a request',
  ];
  const met = [...sabotage.met];
  expect(kinds.filter((kind) => !met.some((name) => new RegExp(`^${kind}`).test(name)))).toEqual([]);
});
