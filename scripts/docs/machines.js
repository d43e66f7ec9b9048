import { load } from '../load.js';
import { code, fenced, table } from './markdown.js';

const INTRODUCTION = `# The machines

Signalbox's rules are these state machines. A forbidden move is an event that the current state does not accept.
They are defined in \`machines/\`, and [\`signalbox chart\`](dashboard.md#charts) draws them with the path of any run.

${table(
  ['In a chart', 'Means'],
  [
    ['`do / name`', 'The effect that runs while the machine is in that state'],
    ['`name` on an arrow', 'An event'],
    ['`[name]` on an arrow', 'A guard. An arrow with no event is taken as soon as its guard holds'],
    ['A dashed box', 'Stands for states that are drawn elsewhere. `signalbox chart --full` draws every arrow'],
  ],
)}`;

export async function machinesPage() {
  const { machines } = await load('machines/step.ts');
  const { graphOf, statesOf, toMermaid } = await load('src/charts/index.ts');
  const sections = Object.values(machines).flatMap((machine) => {
    const graph = graphOf(machine);
    const rows = statesOf(graph).map(({ id, description, effect, events }) => [
      code(id),
      description ?? '',
      code(effect),
      events.map(code).join(', '),
    ]);
    return [
      `## ${graph.id}`,
      graph.root.description,
      fenced('mermaid', toMermaid(graph)),
      table(['State', 'Meaning', 'Effect', 'Accepts'], rows),
    ];
  });
  return [INTRODUCTION, ...sections].join('\n\n');
}
