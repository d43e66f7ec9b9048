import { load } from '../load.js';
import { code, table } from './markdown.js';

const INTRODUCTION = `# The machines

Signalbox's rules are these state machines: [job](#job), [task](#task), [train](#train), [plan](#plan) and
[queue](#queue). A forbidden move is an event that the current state does not accept.
They are defined in \`machines/\`, and [\`signalbox chart\`](dashboard.md#charts) draws them with the path of any run.

Each state below lists its routes. Numbered routes are tried in that order, and the first whose guard holds is taken.
A route that is taken "at once" needs no event. A state also has the
routes and the tags of its group, so \`halted.blocker\` has those of \`halted\`. An event for which no route holds is refused.

${table(
  ['In a chart', 'Means'],
  [
    ['`do / name`', 'The effect that runs while the machine is in that state'],
    ['`on name` in a box', 'An event that the state accepts without being left'],
    ['`name` on an arrow', 'An event'],
    ['`[name]` on an arrow', 'A guard. The tables say when it holds'],
    [
      '`halt: name`',
      'The halt that the route names. `coder_ending` and `receipt` take their reason from how the coder ended, or from its receipt',
    ],
    ['`goal: name`', 'What the new run sets out to do: `code`, `judge`, `deliver` or `land`'],
    ['A dashed arrow', 'It needs no event, and is taken as soon as its guard holds'],
    ['A white, rounded box', 'The machine only decides there, and never stops'],
    ['A yellow box', 'The machine is at rest there'],
    ['A dashed box', 'Stands for states that are drawn elsewhere'],
  ],
)}`;

/**
 * The machines that are too large for one picture, and the title of each part by its first state. A part reaches to the
 * next one in the order of the definition, so a new state needs no entry here.
 */
const PARTS = {
  task: {
    restarting: 'How a later run begins',
    pending: 'Before the coder',
    awaitingSlot: 'An attempt and its judgement',
    resolving: 'What follows from an attempt',
    delivering: 'Delivering',
    stopping: 'Stopping and halting',
    halted: 'At rest',
  },
};

const { machines } = await load('machines/step.ts');
const { TAGS } = await load('machines/tags.ts');
const { descendants, graphOf, partsOf, routesOf, sharedRoutesOf, toDetailSvg, toSvg } =
  await load('src/charts/index.ts');
const graphs = Object.values(machines).map(graphOf);
const pictureOf = ({ id }) => `images/${id}-machine.svg`;
const codes = (names) => names.map(code).join(', ');

function titledParts(graph) {
  const titles = PARTS[graph.id];
  if (!titles) return [];
  return partsOf(graph, Object.keys(titles)).map((states) => {
    const [{ id }] = states;
    return { states, title: titles[id], picture: `images/${graph.id}-${id}-machine.svg` };
  });
}

export const machinePictures = Object.fromEntries(
  graphs.flatMap((graph) => [
    [pictureOf(graph), () => toSvg(graph)],
    ...titledParts(graph).map(({ picture, states }) => [picture, () => toDetailSvg(graph, states)]),
  ]),
);

const HEADINGS = ['On', 'If', 'Goes to', 'Actions'];

function routeCells({ order, event, guard, meaning, target, outcome, actions }) {
  const condition = guard ? [code(guard), meaning].filter(Boolean).join(': ') : order ? 'Otherwise' : '';
  return [
    order > 1 ? '' : code(event) || 'at once',
    order ? `${order}. ${condition}` : condition,
    [code(target) || 'stays', outcome?.replace(/: (.*)/, ' **$1**')].filter(Boolean).join(', '),
    codes(actions),
  ];
}

/** Leaves out a column that is empty in every row. */
function routeTable(headings, rows) {
  if (rows.length === 0) return [];
  const isUsed = (_, column) => rows.some((cells) => cells[column]);
  return table(
    headings.filter(isUsed),
    rows.map((cells) => cells.filter(isUsed)),
  );
}

function stateSection(graph, { id, description, effect, entry, initial, tags }, level) {
  const shared = sharedRoutesOf(graph).filter(({ sources }) => sources.includes(id));
  const own = routesOf(graph).filter(
    (route) => route.source === id && !shared.some(({ ids }) => ids.includes(route.id)),
  );
  const facts = [
    description,
    id === graph.root.initial && 'The machine starts here.',
    initial && `It starts in ${code(initial)}, unless the route names another of its states.`,
    effect && `Effect: ${code(effect)}.`,
    entry.length > 0 && `On entry: ${codes(entry.map(({ type, params }) => (params ? `${type}(${params})` : type)))}.`,
    tags.length > 0 && `Tags: ${codes(tags)}.`,
    shared.length > 0 &&
      `[Shared routes](#shared-routes-of-a-${graph.id}): ${codes(shared.map(({ event }) => event))}.`,
  ];
  return [`${level} ${code(id)}`, facts.filter(Boolean).join(' '), routeTable(HEADINGS, own.map(routeCells))].flat();
}

function sharedSection(graph) {
  const everywhere = routesOf(graph).filter(({ source }) => source === '');
  const rows = [
    ...sharedRoutesOf(graph).flatMap(({ sources, routes }) =>
      routes.map((route, index) => [...routeCells(route), index === 0 ? codes(sources) : '']),
    ),
    ...everywhere.map((route) => [...routeCells(route), "Any state. A state's own routes are tried first"]),
  ];
  return rows.length > 0 ? [`### Shared routes of a ${graph.id}`, routeTable([...HEADINGS, 'From'], rows)] : [];
}

function tagSection(graph) {
  const states = descendants(graph.root);
  const rows = Object.entries(TAGS)
    .map(([tag, meaning]) => [
      code(tag),
      meaning,
      codes(states.filter(({ tags }) => tags.includes(tag)).map(({ id }) => id)),
    ])
    .filter(([, , tagged]) => tagged);
  return rows.length > 0 ? [`### Tags of a ${graph.id}`, table(['Tag', 'Means', 'States'], rows)] : [];
}

function machineSection(graph) {
  const sectionsOf = (states, level) =>
    states.flatMap((state) => [state, ...descendants(state)]).flatMap((state) => stateSection(graph, state, level));
  const parts = titledParts(graph);
  const links = parts.map(({ title }) => `[${title.toLowerCase()}](#${title.toLowerCase().replaceAll(' ', '-')})`);
  const inParts = [
    `This overview joins routes that have the same ends. Each part has a picture with all its arrows: ${links.join(', ')}.`,
    ...parts.flatMap(({ title, picture, states }) => [
      `### ${title}`,
      `![${title}](${picture})`,
      ...sectionsOf(states, '####'),
    ]),
  ];
  return [
    `## ${graph.id}`,
    graph.root.description,
    `![The ${graph.id} machine](${pictureOf(graph)})`,
    ...(parts.length > 0 ? inParts : sectionsOf(graph.root.states, '###')),
    ...sharedSection(graph),
    ...tagSection(graph),
  ];
}

export const machinesPage = () => [INTRODUCTION, ...graphs.flatMap(machineSection)].join('\n\n');
