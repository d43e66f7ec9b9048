import { describe, expect, test } from '@jest/globals';
import { createMachine } from 'xstate';
import { getStateNodes } from 'xstate/graph';
import { machines } from '../../machines/step.js';
import { descendants } from '../../src/charts/graph.js';
import { graphOf, toMermaid, toStatelyJson, toSvg, traceOf } from '../../src/charts/index.js';

const values = (svg: string, name: string) =>
  [...svg.matchAll(new RegExp(` data-${name}="([^"]*)"`, 'g'))].flatMap(([, list]) => list.split(' '));
const lit = (svg: string, look: string) =>
  [...svg.matchAll(new RegExp(`class="[^"]*${look}[^"]*" data-state="([^"]*)"`, 'g'))].map(([, id]) => id);

describe.each(Object.entries(machines))('the %s chart', (_, machine) => {
  const graph = graphOf(machine);
  const states = descendants(graph.root);

  test('survives the way through Stately JSON and createMachine unchanged', () => {
    expect(states).toHaveLength(getStateNodes(machine).length);
    expect(JSON.parse(JSON.stringify(graph))).toEqual(graph);
    expect(graphOf(createMachine(JSON.parse(JSON.stringify(toStatelyJson(graph)))))).toEqual(graph);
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
const history = [
  ['pending', 'created'],
  ['preparing', 'slot.granted'],
  ['coding', 'prepared'],
  ['capturing', 'coded'],
  ['judging', 'captured'],
  ['halted.blocker', 'judged'],
].map(([state, event], at) => ({ state, event, at }));

test('the graph has effects, and eventless transitions with their guards and actions', () => {
  expect(task.root.states.find(({ id }) => id === 'coding')?.effect).toBe('code');
  expect(task.transitions).toContainEqual({
    id: expect.any(Number),
    source: 'resolving',
    target: 'delivering',
    event: null,
    guard: { type: 'resolvesTo', params: 'deliver' },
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
    'resolving judging',
    'resolving halting halted.blocker',
  ]);
});

test('a step that the machine no longer has marks no transition', () => {
  const odd = [history[0], { state: 'done.merged', event: 'gone', at: 1 }];
  expect(traceOf(task, odd)[1]).toMatchObject({ states: ['done.merged'], transitions: [] });
});

test('every format marks the path and the current state', async () => {
  const svg = await toSvg(task, { history });
  expect(lit(svg, 'current')).toEqual(['halted', 'halted.blocker']);
  expect(lit(svg, 'visited')).toContain('ready');
  expect(lit(svg, 'visited')).not.toContain('delivering');
  expect(svg).toMatch(/class="edge visited"[^>]* data-from="judging" data-to="resolving"/);
  expect(lit(await toSvg(task, { current: 'coding' }), 'current')).toEqual(['coding']);
  expect(toMermaid(task, { history })).toContain('class s_halted__blocker current');
  expect(toStatelyJson(task, { history }).states?.halted.states?.blocker.tags).toEqual(['visited', 'current']);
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
