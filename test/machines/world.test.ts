import { expect, test } from '@jest/globals';
import { parseHint } from '../../src/plans/hints.js';
import type { PlanTask } from '../../src/plans/plan.js';
import { planTaskFingerprint } from '../../src/submission/fingerprints.js';
import { resumeTask } from '../../src/supervisor/runs/resume-task.js';
import { startJob } from '../../src/supervisor/runs/start-job.js';
import { startPlan } from '../../src/supervisor/runs/start-plan.js';
import type { Runtime } from '../../src/supervisor/runtime.js';
import { dice, member, rerun, type Dice } from './fixtures.js';
import { changes, Repository } from './repository.js';
import { caller, setupWith, World } from './world.js';

/** A task's title names its change, and its description is edited with it. */
const titled = (title: string) => ({ title, description: title });

function randomTasks(roll: Dice): PlanTask[] {
  let wave = 1;
  const waves = roll.chance(0.5);
  const unset = { effort: null, module: null, maxAttempts: null, agentTimeoutMs: null, category: null, line: 1 };
  const criteria = [{ id: 'c1', text: 'It works', hints: [parseHint('shell: check')] }];
  return Array.from({ length: 2 + roll.below(6) }, (_, index) => {
    if (roll.chance(0.3)) wave++;
    const earlier = Array.from({ length: index }, (_, other) => `n${other}`);
    const dependsOn = waves && roll.chance(0.7) ? null : earlier.filter(() => roll.chance(0.2));
    const order = { dependsOn, wave: waves ? wave : null };
    return { name: `n${index}`, ...titled(`n${index}.0`), ...order, criteria, frozen: [], skills: [], ...unset };
  });
}

/** Plays one plan to its end. `odds` is how often things go wrong and people interfere. */
function simulate(seed: number, odds: number, seen = new Set<string>()) {
  const roll = dice(seed);
  const tasks = randomTasks(roll);
  const target = roll.pick(['main', 'main', 'side']);
  const pairs = () =>
    tasks.flatMap((a) => tasks.flatMap((b) => (a !== b && roll.chance(odds / 3) ? [[a.name, b.name]] : [])));
  const repository = new Repository(roll, { red: pairs(), conflicts: pairs(), odds });
  const holds = (branch: string, title?: string) => changes(repository.tips[branch]).includes(title ?? '');
  const titles = new Map<string, string>();
  const landings = new Set<string>();

  const world = new World((key, event, { state, context }) => {
    const [kind] = key.split(' ');
    seen.add(`${kind} ${event.type}`).add(`${kind} in ${state}`);
    if (context.suspects?.length > 0) seen.add('a split batch');
    if (state === 'done.merged') expect(holds('main', context.version.title)).toBe(true);
    if (kind === 'plan' && state === 'completed')
      expect(context.nodes.filter((node: any) => !holds('main', titles.get(node.ranAs)))).toEqual([]);
    if (event.type === 'task.started') {
      const { needs, wave } = context.nodes.find((node: any) => node.name === event.name);
      const earlier = context.nodes.filter((node: any, index: number) => needs?.includes(index) ?? node.wave < wave);
      expect(earlier.filter((node: any) => !holds(target, titles.get(node.ranAs)))).toEqual([]);
    }
    if (kind === 'task' && event.type === 'landed') {
      expect([...landings]).not.toContain(`${key} ${context.version.title}`);
      landings.add(`${key} ${context.version.title}`);
    }
  });
  const request = (change: (runtime: Runtime) => unknown) => seen.add(`refusal ${world.request(change)}`);

  const run = (reset = false) => {
    for (const task of tasks) titles.set(planTaskFingerprint(task), task.title);
    const limits = { concurrency: 1 + roll.below(4), attempts: 2, reworks: 1 };
    const setup = setupWith({ delivery: target === 'main' ? 'merge' : 'branch', limits });
    const frozen = { name: 'p', path: '/repo/p.md', plan: { title: 'A plan', intro: '', tasks }, setup };
    request((runtime) => startPlan(runtime, { frozen, target, reset, caller: caller() }));
  };
  const resume = (event: (context: any) => any) => {
    const task = roll.pick(world.all('task').filter(({ state }) => /^(halted|unmerged|cancelled)/.test(state)));
    if (task) request((runtime) => resumeTask(runtime, caller(), task.context.identity.id, event(task.context)));
  };
  let edits = 0;
  const interferences = [
    () => repository.moveBase(),
    () => run(),
    () => run(true),
    () => {
      const edited = roll.pick(tasks);
      Object.assign(edited, titled(`${edited.name}.${++edits}`));
      run();
    },
    () => {
      const job = roll.pick(world.all('job').filter(({ context }) => !context.outcome));
      if (job) request(({ engine }) => engine.demand('job', job.context.id, { type: 'cancel' }));
    },
    () => resume((context) => ({ ...rerun('retry', context.version), freshStart: roll.chance(0.3) })),
    () => resume(() => ({ type: 'authorize', decision: roll.pick(['proceed', 'proceed', 'halt']) })),
    () =>
      request((runtime) => {
        const jobId = startJob(runtime, { kind: 'plan', subject: 'p', title: 'A plan', caller: caller() });
        const branch: any = member('p', { kind: 'plan', commit: repository.tips.side, start: null, rules: 'p' });
        runtime.engine.demand('plan', 'p', { type: 'land', jobId, member: branch, tasks: [], unsigned: [] });
      }),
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
    const [kind, id]: any[] = key.split(' ');
    world.effects.delete(key);
    request(({ engine }) =>
      expect(engine.send(kind, id, repository.answer(kind, effect, engine.context(kind, id)))).toBe(true),
    );
  }

  expect(world.all('job').filter(({ context }) => !context.outcome)).toEqual([]);
  expect(world.all('train').filter(({ state }) => state !== 'idle')).toEqual([]);
  return { world, target, undone: tasks.filter(({ title }) => !holds(target, title)) };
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
  forSeeds(90, (seed) => simulate(seed, 0.25, seen));
  const trouble = ['a split batch', 'train moved', 'task bounced', 'task withdrawn', 'task reopen', 'task authorize'];
  const endings = [
    'task in halted.blocker',
    'task in abandoned',
    'task integrated',
    'plan in updating',
    'plan in cancelled',
    'task in startingOver',
    'task in delivering.withdrawing',
  ];
  const refusals = ['plan_running', 'plan_busy', 'nothing_to_land'].map((code) => `refusal ${code}`);
  expect([...trouble, ...endings, ...refusals].filter((happening) => !seen.has(happening))).toEqual([]);
});
