import { describe, expect, test } from '@jest/globals';
import { createMachine } from 'xstate';
import { getStateNodes } from 'xstate/graph';
import { machines } from '../../machines/step.js';
import { descendants } from '../../src/charts/graph.js';
import {
  graphOf,
  partsOf,
  routesOf,
  sharedRoutesOf,
  statesOf,
  toDetailSvg,
  toMermaid,
  toStatelyJson,
  toSvg,
  traceOf,
} from '../../src/charts/index.js';

const values = (svg: string, name: string) =>
  [...svg.matchAll(new RegExp(` data-${name}="([^"]*)"`, 'g'))].flatMap(([, list]) => list.split(' '));
const marked = (svg: string, look: string) =>
  [...svg.matchAll(new RegExp(`class="[^"]*${look}[^"]*" data-state="([^"]*)"`, 'g'))].map(([, id]) => id);

describe.each(Object.entries(machines))('the %s chart', (_, machine) => {
  const graph = graphOf(machine);
  const states = descendants(graph.root);

  test('survives the way through Stately JSON and createMachine unchanged', () => {
    expect(states).toHaveLength(getStateNodes(machine).length);
    expect(JSON.parse(JSON.stringify(graph))).toEqual(graph);
    const imported = createMachine(JSON.parse(JSON.stringify(toStatelyJson(graph))));
    expect(graphOf(imported)).toEqual({ ...graph, meanings: {} });
  });

  test('says what each guard and each tag means', () => {
    expect(routesOf(graph).filter(({ guard, meaning }) => guard && !meaning)).toEqual([]);
    expect(statesOf(graph).flatMap(({ tags }) => tags.filter(({ meaning }) => !meaning))).toEqual([]);
  });

  test('in full, draws every state and every move once', async () => {
    const svg = await toSvg(graph, { full: true });
    expect(values(svg, 'state').sort()).toEqual(states.map(({ id }) => id).sort());
    const moves = graph.transitions.filter(({ target }) => target !== null).map(({ id }) => `${id}`);
    expect(values(svg, 'transitions').filter((id) => moves.includes(id))).toEqual(moves);
    expect(svg).not.toMatch(/NaN|undefined|href|url\(/);
  });

  test('at a glance, has every state in which the machine can rest', async () => {
    const resting = states.filter(({ transient }) => !transient).map(({ id }) => id);
    expect(values(await toSvg(graph), 'state')).toEqual(expect.arrayContaining(resting));
  });

  test.each([false, true])('in Mermaid (full: %s), joins only states that it declares', (full) => {
    const text = toMermaid(graph, { full });
    const declared = [...text.matchAll(/" as (\w+)/g)].map(([, id]) => id);
    const joined = [...text.matchAll(/(\w+) --> (\w+)/g)].flatMap(([, ...ids]) => ids);
    expect(joined.length).toBeGreaterThan(0);
    expect(declared).toEqual(expect.arrayContaining(joined));
  });
});

const task = graphOf(machines.task);
const visits = (...steps: [state: string, event: string][]) =>
  steps.map(([state, event], at) => ({ state, event, at }));
/** The arrows that are marked as taken, each as its sources and its targets. */
const taken = (svg: string) =>
  [...svg.matchAll(/class="edge[^"]* visited"[^>]* data-from="([^"]*)" data-to="([^"]*)"/g)].map(
    ([, from, to]) => `${from} > ${to}`,
  );
const history = visits(
  ['pending', 'created'],
  ['preparing', 'slot.granted'],
  ['coding', 'prepared'],
  ['capturing', 'coded'],
  ['judging', 'captured'],
  ['halted.blocker', 'judged'],
);

test('the graph has effects, and eventless transitions with their guards and actions', () => {
  expect(task.root.states.find(({ id }) => id === 'coding')?.effect).toBe('code');
  expect(task.transitions).toContainEqual({
    id: expect.any(Number),
    source: 'resolving.judgement',
    target: 'learning',
    event: null,
    guard: { type: 'hadStalled' },
    actions: [{ type: 'verify' }],
  });
});

test('at a glance, a move that many states share is one arrow', async () => {
  const events = values(await toSvg(task), 'events');
  for (const shared of ['cancel', 'retry', 'abandon'])
    expect(events.filter((event) => event === shared)).toHaveLength(1);
});

test('at a glance, the task chart fits the width of a page', async () => {
  expect(Number(/ width="(\d+)"/.exec(await toSvg(task))?.[1])).toBeLessThan(1100);
});

test('a trace fills in the states that were passed through', () => {
  expect(traceOf(task, history).map(({ states }) => states.join(' '))).toEqual([
    'pending',
    'preparing',
    'preflight judgingSpec ready coding',
    'capturing',
    'resolving.attempt judging',
    'resolving.judgement halting halted.blocker',
  ]);
});

test('a step that the machine no longer has marks no transition', () => {
  const odd = [history[0], { state: 'done.merged', event: 'gone', at: 1 }];
  expect(traceOf(task, odd)[1]).toMatchObject({ states: ['done.merged'], candidates: [] });
});

test('of several routes that fit a step, none is marked by itself', async () => {
  const history = visits(['cancelled', 'captured'], ['pending', 'retry']);
  expect(traceOf(task, history)[1].candidates).toHaveLength(5);
  expect(taken(await toSvg(task, { history, full: true }))).toEqual(['cancelled > restarting']);
  expect(taken(await toSvg(task, { history }))).toContain('restarting > pending');
  expect(toMermaid(task, { history, full: true }).match(/✓/g)).toHaveLength(1);
});

test('a history of format 1 goes back to the coder through the states that it lacked', () => {
  const old = visits(['judging', 'captured'], ['coding', 'judged']);
  expect(traceOf(task, old)[1].states).toEqual([
    'resolving.judgement',
    'resolving.rejection',
    'awaitingSlot',
    'coding',
  ]);
});

test('an upgrade marks no arrow, and the trace goes on after it', () => {
  const old = visits(['pending', 'created'], ['startingOver', 'upgraded'], ['pending', 'archived']);
  expect(traceOf(task, old).slice(1)).toMatchObject([
    { states: ['startingOver'], candidates: [] },
    { states: ['pending'], candidates: [[expect.any(Number)]] },
  ]);
});

test('at a glance, a group that only decides lists its decisions', async () => {
  expect(values(await toSvg(task), 'state')).toContain('resolving.rejection');
  expect(toMermaid(task)).toMatch(/state "resolving<br>.*rejection.*" as s_resolving\n/);
  expect(toMermaid(task)).toContain('\n  [*] --> s_pending\n');
});

test('a route gives its order, the meaning of its guard, and the halt or the goal that it names', () => {
  const routes = (id: string) => statesOf(task).find((state) => state.id === id)?.routes;
  expect(routes('resolving.givingUp')?.[1]).toMatchObject({
    order: 2,
    guard: 'stalled',
    meaning: 'This attempt failed just as the one before it did.',
    outcome: 'halt: stalled',
  });
  expect(routes('restarting')?.[0]).toMatchObject({ outcome: 'goal: code', actions: ['forgetAttempts'] });
});

test('a state shares a route only if its guard, target and actions are the same', () => {
  const [cancel] = sharedRoutesOf(task).filter(({ event }) => event === 'cancel');
  expect(cancel.sources).toContain('judging');
  expect(cancel.sources).not.toContain('coding');
});

test('the pictures of the parts draw every move once, and fit the width of a page', () => {
  const pictures = partsOf(task, ['restarting', 'resolving', 'halted']).map((part) => toDetailSvg(task, part));
  const moves = task.transitions.filter(({ target }) => target !== null).map(({ id }) => `${id}`);
  expect(pictures.flatMap((svg) => values(svg, 'transitions')).sort()).toEqual(moves.sort());
  for (const svg of pictures) expect(Number(/ width="(\d+)"/.exec(svg)?.[1])).toBeLessThan(1100);
  expect(() => partsOf(task, ['restarting', 'gone'])).toThrow('restarting,gone');
});

test('every format marks the path and the current state', async () => {
  const svg = await toSvg(task, { history });
  expect(marked(svg, 'current')).toEqual(['halted', 'halted.blocker']);
  expect(marked(svg, 'visited')).toContain('ready');
  expect(marked(svg, 'visited')).not.toContain('delivering');
  expect(taken(svg)).toContain('judging > resolving.judgement');
  expect(marked(await toSvg(task, { current: 'coding' }), 'current')).toEqual(['coding']);
  expect(toMermaid(task, { history })).toContain('class s_halted__blocker current');
  expect(toStatelyJson(task, { history }).states?.halted.states?.blocker.tags).toEqual([
    'blocked',
    'visited',
    'current',
  ]);
});

test('names and descriptions stay text', async () => {
  const odd = '<b a="1">&\\; %%';
  const graph = graphOf(
    createMachine({ initial: 'a', states: { a: { description: odd, on: { [odd]: 'b' } }, b: {} } }),
  );
  const svg = await toSvg(graph);
  expect(svg).not.toContain('<b ');
  expect(svg).toContain('>&#60;b a=&#34;1&#34;&#62;&#38;\\; %%</text>');
  expect(toMermaid(graph)).toContain('s_a --> s_b: #60;b a#61;#34;1#34;#62;#38;#92;#59; #37;#37;\n');
});
