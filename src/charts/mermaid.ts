import { onlyDecides, type ChartState, type Graph } from './graph.js';
import { overviewView } from './overview.js';
import { marksOf } from './trace.js';
import { allBoxes, fullView, type Box, type ChartOptions } from './view.js';

/** The prefix keeps clear of Mermaid's keywords, such as `state` and `note`. */
const key = (id: string): string => `s_${id.replaceAll('.', '__').replace(/\W/g, (char) => `_${char.charCodeAt(0)}`)}`;

const text = (words: string): string => words.replace(/[^\w ,./[\]()-]/gu, (char) => `#${char.codePointAt(0)};`);

const declare = (id: string, lines: string[]): string => `state "${lines.map(text).join('<br>')}" as ${key(id)}`;

const indent = (line: string): string => `  ${line}`;

function nest(state: ChartState, inside: string[]): string[] {
  return [`${declare(state.id, [state.key])} {`, ...inside.map(indent), '}'];
}

function draw(box: Box): string[] {
  switch (box.kind) {
    case 'state':
      return [declare(box.id, [box.name, ...box.lines])];
    case 'reference':
      return [declare(box.id, box.lines)];
    case 'list':
      // Mermaid puts states with no arrows side by side, across the direction. Left to right thus makes a column.
      return nest(box.state, ['direction LR', ...box.rows.map((row) => declare(row.id, [row.key]))]);
    case 'group':
      return nest(box.state, [...box.boxes.flatMap(draw), ...start(box.state.initial)]);
  }
}

const start = (initial: string | null): string[] => (initial ? [`[*] --> ${key(initial)}`] : []);

/** Mermaid draws nested states far apart. The machine never stops in `resolving`, so its states are lines of one box. */
function compact(box: Box): Box {
  if (box.kind !== 'list' || !onlyDecides(box.state)) return box;
  return {
    kind: 'state',
    id: box.id,
    name: box.state.key,
    state: box.state,
    lines: box.rows.map((row) => `- ${row.key}`),
  };
}

const STYLES = {
  reference: 'stroke-dasharray:4 3,font-style:italic',
  visited: 'stroke:#2563eb,stroke-width:2px',
  current: 'fill:#2563eb,color:#fff,font-weight:bold',
};

/** A Mermaid state diagram. Mermaid cannot style one arrow, so those taken are ticked. */
export function toMermaid(graph: Graph, options: ChartOptions = {}): string {
  const view = options.full ? fullView(graph) : overviewView(graph);
  const marks = marksOf(graph, options);
  const outermost = view.boxes.map(compact);
  const boxes = allBoxes(outermost);
  // Mermaid ranks states by following the arrows in the order given, so they are sorted by target. Otherwise it would
  // go from `ready` to `judging` first, and put `coding` below that.
  const place = (id: string): number => boxes.findIndex((box) => box.id === id);
  const inOrder = [...view.arrows].sort((a, b) => place(a.to) - place(b.to));
  const arrows = inOrder.map(({ from, to, lines, transitions }) => {
    const tick = marks.taken(transitions.map(({ id }) => id)) ? '✓ ' : '';
    const label = `${tick}${lines.map(text).join('<br>')}`.trim();
    return `${key(from)} --> ${key(to)}${label && `: ${label}`}`;
  });

  const leaves = boxes.flatMap((box) => (box.kind === 'list' ? box.rows : box.kind === 'state' ? [box.state] : []));
  const members = {
    reference: boxes.filter(({ kind }) => kind === 'reference'),
    visited: leaves.filter(({ id }) => marks.visited(id)),
    current: leaves.filter(({ id }) => marks.current(id)),
  };
  const classes = (['reference', 'visited', 'current'] as const)
    .filter((name) => members[name].length > 0)
    .flatMap((name) => [
      `classDef ${name} ${STYLES[name]}`,
      `class ${members[name].map(({ id }) => key(id)).join()} ${name}`,
    ]);

  const body = [...outermost.flatMap(draw), ...start(view.initial), ...arrows, ...classes];
  return ['stateDiagram-v2', ...body.map(indent), ''].join('\n');
}
