import { isWithin } from './graph.js';
import { quote, runGraphviz, type Layout } from './graphviz.js';
import { allBoxes, type Box, type View } from './view.js';

/** The text is monospaced, so that its size is known without a font. */
export const TEXT = { title: 8.4, small: 6.7, line: 14, row: 21, head: 30 };

const startDot = (initial: string): string => `^${initial}`;

export function sizeOf(box: Exclude<Box, { kind: 'group' }>): [number, number] {
  if (box.kind === 'reference')
    return [Math.max(...box.lines.map(({ length }) => length)) * TEXT.small + 18, box.lines.length * TEXT.line + 8];
  const title = (box.kind === 'state' ? box.name : box.state.key).length * TEXT.title;
  const lines = box.kind === 'list' ? box.rows.map(({ key }) => `${key}  `) : box.lines;
  const width = Math.max(title, ...lines.map(({ length }) => length * TEXT.small)) + 24;
  return [width, TEXT.head + (box.kind === 'list' ? lines.length * TEXT.row + 4 : lines.length * TEXT.line)];
}

/** The ids of the boxes that no arrows join to the start, in sets that are joined to each other. */
function unconnectedSets({ initial, boxes, arrows }: View): string[][] {
  const outermost = (id: string): string => boxes.find((box) => isWithin(id, box.id))?.id ?? id;
  let parts = boxes.map(({ id }) => [id]);
  for (const { from, to } of arrows) {
    const [tail = [], head = []] = [from, to].map((id) => parts.find((part) => part.includes(outermost(id))));
    if (tail !== head) parts = [...parts.filter((part) => part !== tail && part !== head), [...tail, ...head]];
  }
  return parts.filter((part) => !initial || !part.includes(initial));
}

/** Invisible edges that put the unconnected sets in one column. Graphviz would put them in a row, and double the width. */
function stacking(view: View): string[] {
  return unconnectedSets(view).flatMap((set, index, all) => {
    const [bottom, top] = [all[index - 1]?.at(-1), set[0]];
    return bottom && top ? `${quote(bottom)} -> ${quote(top)} [style=invis weight=20]` : [];
  });
}

function toDot(view: View): string {
  const groups = new Map(allBoxes(view.boxes).flatMap((box) => (box.kind === 'group' ? [[box.id, box]] : [])));
  const dot = (initial: string | null): string =>
    initial ? `${quote(startDot(initial))} [shape=circle width=0.14 height=0.14]` : '';
  const declare = (box: Box): string => {
    if (box.kind !== 'group') {
      const [width, height] = sizeOf(box);
      return `${quote(box.id)} [width=${width / 72} height=${height / 72}]`;
    }
    const inside = [dot(box.state.initial), ...box.boxes.map(declare)].join('\n');
    return `subgraph ${quote(`cluster${box.id}`)} { label=${quote(box.state.key)} fontsize=14 margin=12\n${inside} }`;
  };
  // Graphviz joins nodes only, so an arrow to or from a group is aimed at its start dot and clipped.
  const end = (id: string, other: string, clip: string): [string, string] => {
    const initial = groups.get(id)?.state.initial;
    if (!initial) return [quote(id), ''];
    return [quote(startDot(initial)), other.startsWith(`${id}.`) ? '' : `${clip}=${quote(`cluster${id}`)}`];
  };
  const starts = [view.initial, ...[...groups.values()].map(({ state }) => state.initial)].flatMap((to) =>
    to ? { from: startDot(to), to, lines: [] } : [],
  );
  const order = new Map(allBoxes(view.boxes).map(({ id }, index) => [id, index]));
  const edges = [...view.arrows, ...starts].map(({ from, to, lines }, index) => {
    const [tail, ltail] = end(from, to, 'ltail');
    const [head, lhead] = end(to, from, 'lhead');
    // States are defined in the order of the usual run. A heavy edge from each to the next keeps that run straight.
    const weight = (order.get(to) ?? 0) - (order.get(from) ?? Infinity) === 1 ? 6 : 1;
    const label = lines.length > 0 ? `label=${quote(lines.map((line) => ` ${line}`).join('\n'))}` : '';
    return `${tail} -> ${head} [id=${index} weight=${weight} ${label} ${ltail} ${lhead}]`;
  });
  return `digraph {
    graph [compound=true newrank=true nodesep=0.3 ranksep=0.2 fontname=Courier]
    node [shape=box fixedsize=true label=""]
    edge [fontname=Courier fontsize=11 arrowsize=0.7]
    ${[dot(view.initial), ...view.boxes.map(declare), ...edges, ...stacking(view)].join('\n')}
  }`;
}

/** Frames are by box id, and for each start dot. Curves are one for each arrow, in order; then one for each start dot. */
export const layOut = (view: View): Promise<Layout> => runGraphviz(toDot(view));
