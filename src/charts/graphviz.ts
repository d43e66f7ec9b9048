import * as z from 'zod';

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
  /** By the name of the node, or of the cluster without that word. */
  frames: Map<string, Frame>;
  /** In the order of the edges' `id` numbers. Edges without one only steer the layout. */
  curves: Curve[];
}

export const quote = (text: string): string => `"${text.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;

const numbers = z.string().transform((list) => list.split(',').map(Number));
const inches = z.coerce.number().transform((length) => length * 72);
const drawing = z.object({
  bb: numbers,
  objects: z
    .array(
      z.union([
        z.object({ name: z.string(), bb: numbers }),
        z.object({ name: z.string(), pos: numbers, width: inches, height: inches }),
      ]),
    )
    .default([]),
  edges: z
    .array(z.object({ id: z.coerce.number().default(-1), pos: z.string().default(''), lp: numbers.optional() }))
    .default([]),
});

/** Lays out a graph that is written in the DOT language. */
export async function runGraphviz(dot: string): Promise<Layout> {
  const { instance } = await import('@viz-js/viz');
  const { bb, objects, edges } = drawing.parse((await instance()).renderJSON(dot));
  // Graphviz counts upwards from the bottom.
  const point = ([x = 0, y = 0]: number[]): Point => ({ x: x - (bb[0] ?? 0), y: (bb[3] ?? 0) - y });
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
    .filter(({ id }) => id >= 0)
    .sort((a, b) => a.id - b.id)
    .map(({ pos, lp }): Curve => {
      const points = pos.split(' ').map((pair) => point(numbers.parse(pair.replace('e,', ''))));
      const tip = pos.startsWith('e,') ? (points.shift() ?? null) : null;
      return { points, tip, label: lp ? point(lp) : null };
    });
  return { size: frame(bb), frames: new Map(frames), curves };
}
