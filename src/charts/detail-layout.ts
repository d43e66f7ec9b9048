// Places the blocks of a detail picture. Graphviz would reorder a state's arrows, whose order is what decides.
import type { Block } from './detail.js';
import type { Curve, Frame, Layout, Point } from './graphviz.js';
import { sizeOf, TEXT } from './layout.js';
import type { Arrow, View } from './view.js';

/** A wider picture would be scaled down on a page of the docs. */
const PAGE_WIDTH = 1000;
/** How far from the left edge of a state its arrows start. */
const INDENT = 18;
const ROW = 28;
const GAP = { block: 16, column: 32, label: 12 };
const ARROWHEAD = 8;

interface Column {
  frames: [string, Frame][];
  arrows: [Arrow, Curve][];
  right: number;
  bottom: number;
}

const labelWidth = ({ lines }: Arrow): number => Math.max(0, ...lines.map(({ length }) => length)) * TEXT.small;

/** Straight lines through the points, as Bézier segments. */
const straight = (start: Point, ...rest: Point[]): Point[] => [start, ...rest.flatMap((end) => [end, end, end])];

function placeColumn(blocks: Block[], left: number): Column {
  const column: Column = { frames: [], arrows: [], right: left, bottom: 0 };
  const x = left + INDENT;
  const widest = Math.max(0, ...blocks.flatMap(({ branches }) => branches.map(({ arrow }) => labelWidth(arrow))));
  const targetsAt = x + widest + 2 * GAP.label + ARROWHEAD;
  const labelAt = (arrow: Arrow, y: number): Point => ({ x: x + GAP.label / 2 + labelWidth(arrow) / 2, y });
  const place = (id: string, frame: Frame): void => {
    column.frames.push([id, frame]);
    column.right = Math.max(column.right, frame.x + frame.width);
    column.bottom = frame.y + frame.height;
  };

  let top = 0;
  for (const { source, branches, onward } of blocks) {
    const [width, height] = sizeOf(source);
    place(source.id, { x: left, y: top, width, height });
    let y = top + height;
    for (const { arrow, target } of branches) {
      const start = { x, y };
      y += ROW;
      const [width, height] = sizeOf(target);
      place(target.id, { x: targetsAt, y: y - height / 2, width, height });
      const points = straight(start, { x, y }, { x: targetsAt - ARROWHEAD, y });
      column.arrows.push([arrow, { points, tip: { x: targetsAt, y }, label: labelAt(arrow, y - 8) }]);
    }
    top = onward ? y + ROW + GAP.label : column.bottom + GAP.block;
    if (!onward) continue;
    const points = straight({ x, y }, { x, y: top - ARROWHEAD });
    column.arrows.push([onward, { points, tip: { x, y: top }, label: labelAt(onward, (y + top) / 2) }]);
    column.right = Math.max(column.right, x + GAP.label + labelWidth(onward));
  }
  return column;
}

const sizeOfColumns = (columns: Column[]): Frame => ({
  ...{ x: 0, y: 0 },
  width: Math.max(...columns.map(({ right }) => right)),
  height: Math.max(...columns.map(({ bottom }) => bottom)),
});

/** Takes one column or two, whichever gives the lowest picture that fits a page. */
export function layOutBlocks(blocks: Block[]): { view: View; layout: Layout } {
  let columns = [placeColumn(blocks, 0)];
  for (let cut = 1; cut < blocks.length; cut++) {
    if (blocks[cut - 1]?.onward) continue;
    const first = placeColumn(blocks.slice(0, cut), 0);
    const both = [first, placeColumn(blocks.slice(cut), first.right + GAP.column)];
    const { width, height } = sizeOfColumns(both);
    if (width <= PAGE_WIDTH && height < sizeOfColumns(columns).height) columns = both;
  }
  const arrows = columns.flatMap((column) => column.arrows);
  const boxes = blocks.flatMap(({ source, branches }) => [source, ...branches.map(({ target }) => target)]);
  return {
    view: { initial: null, boxes, arrows: arrows.map(([arrow]) => arrow) },
    layout: {
      size: sizeOfColumns(columns),
      frames: new Map(columns.flatMap(({ frames }) => frames)),
      curves: arrows.map(([, curve]) => curve),
    },
  };
}
