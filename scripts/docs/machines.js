import { load } from '../load.js';
import { code, table } from './markdown.js';

const INTRODUCTION = `# The machines

Signalbox's rules are these state machines. A forbidden move is an event that the current state does not accept.
They are defined in \`machines/\`, and [\`signalbox chart\`](dashboard.md#charts) draws them with the path of any run.

${table(
  ['In a chart', 'Means'],
  [
    ['`do / name`', 'The effect that runs while the machine is in that state'],
    ['`name` on an arrow', 'An event'],
    ['`[name]` on an arrow', 'A guard'],
    ['A dashed arrow', 'It needs no event, and is taken as soon as its guard holds'],
    ['A tinted box', 'The machine is at rest there'],
    ['A dashed box', 'Stands for states that are drawn elsewhere. `signalbox chart --full` draws every arrow'],
  ],
)}`;

const { machines } = await load('machines/step.ts');
const { graphOf, statesOf, toSvg } = await load('src/charts/index.ts');
const graphs = Object.values(machines).map(graphOf);
const pictureOf = ({ id }) => `images/${id}-machine.svg`;

export const machinePictures = Object.fromEntries(graphs.map((graph) => [pictureOf(graph), () => toSvg(graph)]));

export function machinesPage() {
  const sections = graphs.flatMap((graph) => {
    const rows = statesOf(graph).map(({ id, description, effect, events }) => [
      code(id),
      description ?? '',
      code(effect),
      events.map(code).join(', '),
    ]);
    return [
      `## ${graph.id}`,
      graph.root.description,
      `![The ${graph.id} machine](${pictureOf(graph)})`,
      table(['State', 'Meaning', 'Effect', 'Accepts'], rows),
    ];
  });
  return [INTRODUCTION, ...sections].join('\n\n');
}
