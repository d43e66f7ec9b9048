import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { blockersIn } from '../../machines/plan/schedule.js';
import { machines } from '../../machines/step.js';
import { graphOf } from '../../src/charts/index.js';
import { planGraph } from '../../src/web/views/plan-graph.js';
import { spansOf, type Span } from '../../src/web/views/timeline.js';
import { workingClock } from '../../src/web/views/working-clock.js';

test('a timeline joins the states of a phase, and leaves out the time at rest', () => {
  const states = ['pending', 'coding', 'capturing', 'judging', 'halted.blocker', 'coding', 'delivering.onTrain'];
  expect(spansOf(states.map((state, at) => ({ state, event: '', at })))).toEqual([
    { phase: 'coding', from: 1, to: 3 },
    { phase: 'judging', from: 3, to: 4 },
    { phase: 'coding', from: 5, to: 6 },
    { phase: 'landing', from: 6, to: null },
  ]);
});

test('every state in which a task is at work has a phase', () => {
  const working = graphOf(machines.task).root.states.filter(({ tags }) => !tags.includes('resting'));
  const leaves = working
    .flatMap((state) => (state.states.length > 0 ? state.states : state))
    .filter(({ transient }) => !transient);
  const unshown = leaves.filter(({ id }) => spansOf([{ state: id, event: '', at: 0 }]).length === 0);
  expect(unshown.map(({ id }) => id)).toEqual(['pending', 'stopping']);
});

test('the working clock counts each moment in which anything ran, once', () => {
  const span = fc
    .tuple(fc.nat(50), fc.option(fc.nat(10)))
    .map(([from, length]): Span => ({ phase: 'coding', from, to: length === null ? null : from + length }));
  const holds = fc.property(fc.array(span), (spans) => {
    const busy = [...Array(60).keys()].filter((at) => spans.some(({ from, to }) => from <= at && at < (to ?? 60)));
    const { worked, total } = workingClock(spans, 60);
    expect(total).toBe(busy.length);
    for (const { from } of spans) expect(worked(from)).toBe(busy.filter((at) => at < from).length);
  });
  fc.assert(holds, { seed: 1 });
});

test("a plan's steps hold every task once, just after its last prerequisite", async () => {
  const task = fc.record({
    needs: fc.option(fc.array(fc.nat(), { maxLength: 3 }), { freq: 2 }),
    wave: fc.option(fc.nat(4)),
  });
  const holds = fc.asyncProperty(fc.array(task, { maxLength: 12 }), async (drawn) => {
    // Tasks need only earlier ones, and waves only rise, so there is no cycle.
    const tasks = drawn
      .toSorted((a, b) => (a.wave ?? 9) - (b.wave ?? 9))
      .map(({ needs, wave }, index) => ({
        name: `t${index}`,
        wave,
        needs: needs && index ? needs.map((need) => need % index) : needs && [],
      }));
    const { steps, drawing } = await planGraph(tasks);
    const stepOf = (name: string) => steps.findIndex((members) => members.includes(Number(name.slice(1))));
    const awaitedBy = blockersIn(tasks as any);
    expect(steps.flat().toSorted()).toEqual([...tasks.keys()].toSorted());
    for (const each of tasks) expect(stepOf(each.name)).toBe(Math.max(-1, ...awaitedBy(each as any).map(stepOf)) + 1);
    expect(JSON.stringify(drawing)).not.toMatch(/NaN|undefined/);
  });
  await fc.assert(holds, { seed: 1, numRuns: 60 });
});
