import { z } from 'zod';
import { allBoxes, type Box, type View } from './view.js';

export interface Point {
  x: number;
  y: number;
}

export interface Frame extends Point {
  width: number;
  height: number;
}

export interface Curve {
  /** A start, then three points for each Bézier segment. */
  points: Point[];
  tip: Point | null;
  label: Point | null;
}

export interface Layout {
  size: Frame;
  /** By box id, and for each start dot. */
  frames: Map<string, Frame>;
  /** One for each arrow of the view, in order; then one for each start dot. */
  curves: Curve[];
}

/** The text is monospaced, so that its size is known without a font. */
export const TEXT = { title: 8.4, small: 6.7, line: 14, row: 21, head: 30 };

export const startDot = (initial: string): string => `^${initial}`;

function sizeOf(box: Exclude<Box, { kind: 'group' }>): [number, number] {
  if (box.kind === 'shared') return [box.label.length * TEXT.small + 18, 22];
  const title = box.state.key.length * TEXT.title;
  const lines = box.kind === 'list' ? box.rows.map(({ key }) => `${key}  `) : box.lines;
  const width = Math.max(title, ...lines.map(({ length }) => length * TEXT.small)) + 24;
  return [width, TEXT.head + (box.kind === 'list' ? lines.length * TEXT.row + 4 : lines.length * TEXT.line)];
}

const quote = (text: string): string => `"${text.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;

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
    // States are written in the order of the usual run, which is kept straight.
    const weight = (order.get(to) ?? 0) - (order.get(from) ?? Infinity) === 1 ? 6 : 1;
    const label = lines.length > 0 ? `label=${quote(lines.map((line) => ` ${line}`).join('\n'))}` : '';
    return `${tail} -> ${head} [id=${index} weight=${weight} ${label} ${ltail} ${lhead}]`;
  });
  return `digraph {
    graph [compound=true newrank=true nodesep=0.3 ranksep=0.3 fontname=Courier]
    node [shape=box fixedsize=true label=""]
    edge [fontname=Courier fontsize=11 arrowsize=0.7]
    ${[dot(view.initial), ...view.boxes.map(declare), ...edges].join('\n')}
  }`;
}

const numbers = z.string().transform((list) => list.split(',').map(Number));
const inches = z.coerce.number().transform((length) => length * 72);
const drawing = z.object({
  bb: numbers,
  objects: z.array(
    z.union([
      z.object({ name: z.string(), bb: numbers }),
      z.object({ name: z.string(), pos: numbers, width: inches, height: inches }),
    ]),
  ),
  edges: z.array(z.object({ id: z.coerce.number(), pos: z.string(), lp: numbers.optional() })),
});

export async function layOut(view: View): Promise<Layout> {
  const { instance } = await import('@viz-js/viz');
  const { bb, objects, edges } = drawing.parse((await instance()).renderJSON(toDot(view)));
  // Graphviz counts upwards from the bottom.
  const point = ([x = 0, y = 0]: number[]): Point => ({ x, y: (bb[3] ?? 0) - y });
  const frame = ([left = 0, bottom = 0, right = 0, top = 0]: number[]): Frame => ({
    ...point([left, top]),
    width: right - left,
    height: top - bottom,
  });

  const frames = objects.map((object): [string, Frame] => {
    if ('bb' in object) return [object.name.slice('cluster'.length), frame(object.bb)];
    const { name, width, height } = object;
    const { x, y } = point(object.pos);
    return [name, { x: x - width / 2, y: y - height / 2, width, height }];
  });
  const curves = edges
    .sort((a, b) => a.id - b.id)
    .map(({ pos, lp }): Curve => {
      const points = pos.split(' ').map((pair) => point(numbers.parse(pair.replace('e,', ''))));
      const tip = pos.startsWith('e,') ? (points.shift() ?? null) : null;
      return { points, tip, label: lp ? point(lp) : null };
    });
  return { size: frame(bb), frames: new Map(frames), curves };
}
