import { expect, test } from '@jest/globals';
import { stateName } from '../../machines/step.js';
import { dice, member, planVersion, rerun, type Dice } from './fixtures.js';
import { changes, Repository } from './repository.js';
import { World } from './world.js';

function randomOutline(roll: Dice) {
  let wave = 1;
  const waves = roll.chance(0.5);
  return Array.from({ length: 2 + roll.below(6) }, (_, index) => {
    if (roll.chance(0.3)) wave++;
    const needs = waves && roll.chance(0.7) ? null : [...Array(index).keys()].filter(() => roll.chance(0.2));
    return { name: `n${index}`, digest: `n${index}.0`, needs, wave: waves ? wave : null };
  });
}

/** Plays one plan to its end. `odds` is how often things go wrong and people interfere. */
function simulate(seed: number, odds: number, seen = new Set<string>()) {
  const roll = dice(seed);
  const outline = randomOutline(roll);
  const target = roll.pick(['main', 'main', 'side']);
  const pairs = () =>
    outline.flatMap((a) => outline.flatMap((b) => (a !== b && roll.chance(odds / 3) ? [[a.name, b.name]] : [])));
  const repository = new Repository(roll, { red: pairs(), conflicts: pairs(), odds });
  const holds = (branch: string, digest: string) => changes(repository.tips[branch]).includes(digest);
  const landings = new Set<string>();

  const world: World = new World({
    starting(name) {
      const { nodes } = world.plan.context;
      const { needs, wave } = nodes.find((node: any) => node.name === name);
      const earlier = nodes.filter((node: any, index: number) => needs?.includes(index) ?? node.wave < wave);
      expect(earlier.filter((node: any) => !holds(target, node.ranAs))).toEqual([]);
    },
    told(key, event) {
      const { value, context } = world.snapshots.get(key);
      const state = stateName(value);
      seen.add(`${key.split(' ')[0]} ${event.type}`).add(`${key.split(' ')[0]} in ${state}`);
      if (context.suspects?.length > 0) seen.add('a split batch');
      if (state === 'done.merged') expect(holds('main', context.version.blob)).toBe(true);
      if (key === 'plan p' && state === 'completed')
        expect(context.nodes.filter((node: any) => !holds('main', node.ranAs))).toEqual([]);
      if (key.startsWith('task') && event.type === 'landed') {
        expect([...landings]).not.toContain(`${key} ${context.version.blob}`);
        landings.add(`${key} ${context.version.blob}`);
      }
    },
  });

  const run = (reset = false) =>
    world.begin('plan', 'p', {
      type: 'run',
      version: planVersion(target, 1 + roll.below(4)),
      outline: structuredClone(outline),
      reset,
    });
  const rerunTask = (event: (context: any) => object) => {
    const task = roll.pick(world.all('task').filter(({ state }) => /^(halted|unmerged|cancelled)/.test(state)));
    if (task && world.begin('task', task.context.id, event(task.context)))
      world.begin('plan', 'p', { type: 'carry_on' });
  };
  let edits = 0;
  const interferences = [
    () => repository.moveBase(),
    () => run(),
    () => run(true),
    () => {
      const edited = roll.pick(outline);
      edited.digest = `${edited.name}.${++edits}`;
      run();
    },
    () => {
      const job = roll.pick(world.all('job').filter(({ context }) => !context.outcome));
      if (job) world.send('job', job.context.id, { type: 'cancel' });
    },
    () => rerunTask((context) => rerun('retry', context.version)),
    () => rerunTask(() => ({ type: 'authorize', decision: roll.pick(['proceed', 'proceed', 'halt']) })),
    () => {
      const cargo = member('p', { kind: 'plan', commit: repository.tips.side, start: null, rules: 'p' });
      world.begin('plan', 'p', { type: 'land', member: cargo, tasks: [] });
    },
  ];

  run();
  for (let turn = 0, left = odds > 0 ? 14 : 0; left > 0 || world.effects.size > 0; turn++) {
    if (turn > 3000) throw new Error('The plan never ends.');
    if (left > 0 && (world.effects.size === 0 || roll.chance(0.08))) {
      left--;
      roll.pick(interferences)();
      continue;
    }
    // A slow train gathers batches.
    const ready = [...world.effects].filter(([key]) => !key.startsWith('train') || roll.chance(0.3));
    if (ready.length === 0) continue;
    const [key, effect] = roll.pick(ready);
    const [kind, id] = key.split(' ');
    world.effects.delete(key);
    expect(world.send(kind, id, repository.answer(kind, effect, world.snapshots.get(key).context))).toBe(true);
  }

  expect(world.all('job').filter(({ context }) => !context.outcome)).toEqual([]);
  expect(world.all('train').map(({ state }) => state)).toEqual(['idle', 'idle']);
  return { world, target, undone: outline.filter(({ digest }) => !holds(target, digest)) };
}

function forSeeds(count: number, check: (seed: number) => void) {
  for (let seed = 0; seed < count; seed++) {
    try {
      check(seed);
    } catch (cause) {
      throw new Error(`Seed ${seed}: ${(cause as Error).message}`, { cause });
    }
  }
}

test('when nothing goes wrong, every task of a plan lands', () => {
  forSeeds(25, (seed) => {
    const { world, target, undone } = simulate(seed, 0);
    expect(undone).toEqual([]);
    expect(world.all('job')[0].context.outcome.exitCode).toBe(target === 'main' ? 0 : 2);
  });
});

test('whatever goes wrong, the target is green, a task lands once and after its prerequisites, and every job ends', () => {
  const seen = new Set<string>();
  forSeeds(200, (seed) => simulate(seed, 0.25, seen));
  const trouble = ['a split batch', 'train moved', 'task bounced', 'task withdrawn', 'task reopen', 'task authorize'];
  const endings = [
    'task in halted.blocker',
    'task in abandoned',
    'task integrated',
    'plan in updating',
    'plan in cancelled',
  ];
  expect([...trouble, ...endings].filter((happening) => !seen.has(happening))).toEqual([]);
});
