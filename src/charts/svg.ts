import { layOutBlocks } from './detail-layout.js';
import { blocksOf } from './detail.js';
import { onlyDecides, type ChartState, type Graph } from './graph.js';
import type { Curve, Frame, Layout, Point } from './graphviz.js';
import { layOut, TEXT } from './layout.js';
import { overviewView } from './overview.js';
import { STYLE } from './svg-style.js';
import { marksOf, type Marks } from './trace.js';
import { allBoxes, describe, fullView, type Arrow, type Box, type ChartOptions, type View } from './view.js';

type Attributes = Record<string, string | number | null>;

const MARGIN = 16;

const escape = (text: string): string => text.replace(/[&<>"']/g, (char) => `&#${char.charCodeAt(0)};`);
const round = (length: number): number => Math.round(length * 10) / 10;
const pair = ({ x, y }: Point): string => `${round(x)},${round(y)}`;
const words = (list: (string | number | boolean | null)[]): string =>
  [...new Set(list.filter((word) => word !== false && word !== null))].join(' ');

function tag(name: string, attributes: Attributes, ...children: string[]): string {
  const written = Object.entries(attributes).map(([key, value]) =>
    value === null || value === '' ? '' : ` ${key}="${typeof value === 'number' ? round(value) : escape(value)}"`,
  );
  return `<${name}${written.join('')}>${children.join('')}</${name}>`;
}

const title = (text: string): string => tag('title', {}, escape(text));
const label = (text: string, at: Point, style = ''): string => tag('text', { class: style, ...at }, escape(text));

function drawState(state: ChartState, kind: string, frame: Frame, marks: Marks, ...inside: string[]): string {
  const { id, tags, description } = state;
  const transient = onlyDecides(state);
  const looks = [transient && 'transient', tags.includes('resting') && 'resting'];
  return tag(
    'g',
    {
      class: words([kind, ...looks, marks.visited(id) && 'visited', marks.current(id) && 'current']),
      'data-state': id,
    },
    title(description ? `${id}: ${description}` : id),
    tag('rect', { ...frame, rx: transient ? Math.min(15, frame.height / 2) : 6 }),
    ...inside,
  );
}

function drawBox(box: Box, frame: Frame, marks: Marks): string {
  const x = frame.x + frame.width / 2;
  if (box.kind === 'reference') {
    const text = box.lines.map((line, index) => label(line, { x, y: frame.y + 11 + index * TEXT.line }));
    return tag('g', { class: 'reference' }, title(box.states.join(', ')), tag('rect', { ...frame, rx: 11 }), ...text);
  }
  const heading = { x: box.kind === 'group' ? frame.x + 10 : x, y: frame.y + TEXT.head / 2 };
  const name = label(box.kind === 'state' ? box.name : box.state.key, heading, 'name');
  const top = frame.y + TEXT.head;
  const lines = box.kind === 'state' ? box.lines : [];
  const rows = (box.kind === 'list' ? box.rows : []).map((row, index) => {
    const cell = { x: frame.x + 6, y: top + index * TEXT.row, width: frame.width - 12, height: TEXT.row - 3 };
    return drawState(row, 'row', cell, marks, label(row.key, { x, y: cell.y + cell.height / 2 }));
  });
  const details = lines.map((line, index) => label(line, { x, y: top + 2 + index * TEXT.line }));
  return drawState(box.state, box.kind, frame, marks, name, ...details, ...rows);
}

/** The `d` of a path and the `points` of its arrowhead. */
export interface CurveShapes {
  line: string;
  head: string | null;
}

export function curveShapes({ points, tip }: Curve): CurveShapes {
  const [first, ...rest] = points.map(pair);
  const line = `M${first}C${rest.join(' ')}`;
  const base = points.at(-1);
  if (!tip || !base) return { line, head: null };
  const wing = (side: number): Point => ({ x: base.x + (tip.y - base.y) * side, y: base.y - (tip.x - base.x) * side });
  return { line, head: [tip, wing(0.45), wing(-0.45)].map(pair).join(' ') };
}

function drawCurve(curve: Curve): string {
  const { line, head } = curveShapes(curve);
  return tag('path', { d: line }) + (head ? tag('polygon', { points: head }) : '');
}

function drawArrow({ lines, transitions }: Arrow, curve: Curve, marks: Marks): string {
  const ids = transitions.map(({ id }) => id);
  const taken = marks.taken(ids);
  const { x, y } = curve.label ?? { x: 0, y: 0 };
  const left = x + 3 - (Math.max(0, ...lines.map(({ length }) => length)) * TEXT.small) / 2;
  return tag(
    'g',
    {
      class: words(['edge', transitions.every(({ event }) => !event) && 'eventless', taken && 'visited']),
      'data-transitions': words(ids),
      'data-from': words(transitions.map(({ source }) => source)),
      'data-to': words(transitions.map(({ target }) => target)),
      'data-events': words(transitions.map(({ event }) => event)),
    },
    title(transitions.map((move) => `${move.source} → ${move.target ?? move.source} ${describe(move)}`).join('\n')),
    drawCurve(curve),
    ...lines.map((line, index) => label(line, { x: left, y: y + (index - (lines.length - 1) / 2) * 12.5 })),
  );
}

function drawView(graph: Graph, view: View, { size, frames, curves }: Layout, marks: Marks): string {
  const boxes = new Map(allBoxes(view.boxes).map((box) => [box.id, box]));

  const shapes = [...frames].map(([id, frame]) => {
    const box = boxes.get(id);
    const r = frame.width / 2;
    return box ? drawBox(box, frame, marks) : tag('circle', { class: 'dot', cx: frame.x + r, cy: frame.y + r, r });
  });
  const arrows = curves.map((curve, index) => {
    const arrow = view.arrows[index];
    return arrow ? drawArrow(arrow, curve, marks) : tag('g', { class: 'edge' }, drawCurve(curve));
  });

  const [width, height] = [Math.ceil(size.width) + 2 * MARGIN, Math.ceil(size.height) + 2 * MARGIN];
  const viewBox = `${-MARGIN} ${-MARGIN} ${width} ${height}`;
  const parts = [
    title(`The ${graph.id} machine. ${graph.root.description ?? ''}`.trim()),
    tag('style', {}, STYLE),
    tag('rect', { class: 'paper', x: -MARGIN, y: -MARGIN, width, height }),
    ...arrows,
    ...shapes,
  ];
  const attributes = { xmlns: 'http://www.w3.org/2000/svg', class: 'chart', role: 'img', 'data-machine': graph.id };
  return `${tag('svg', { ...attributes, viewBox, width, height }, `\n${parts.join('\n')}\n`)}\n`;
}

/**
 * A self-contained picture. States carry `data-state`, and arrows `data-transitions` (ids in the graph), `data-from`,
 * `data-to` and `data-events`. The classes `visited` and `current` highlight them.
 */
export async function toSvg(graph: Graph, options: ChartOptions = {}): Promise<string> {
  const view = options.full ? fullView(graph) : overviewView(graph);
  return drawView(graph, view, await layOut(view), marksOf(graph, options));
}

/** A picture of some of the machine's outermost states, with every route that starts in them. */
export function toDetailSvg(graph: Graph, part: ChartState[]): string {
  const { view, layout } = layOutBlocks(blocksOf(graph, part));
  return drawView(graph, view, layout, marksOf(graph, {}));
}
