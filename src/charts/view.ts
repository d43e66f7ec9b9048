import { descendants, nameOf, onlyDecides, type ChartState, type ChartTransition, type Graph } from './graph.js';
import { unique } from './lists.js';
import type { Marking } from './trace.js';

export interface ChartOptions extends Marking {
  /** Draw every transition by itself, with its actions. */
  full?: boolean;
}

/**
 * A `group` has its children drawn inside it, and a `list` only names them. A `reference` stands for states that are
 * drawn elsewhere, as "from working states" does.
 */
export type Box =
  | { kind: 'state'; id: string; name: string; state: ChartState; lines: string[] }
  | { kind: 'list'; id: string; state: ChartState; rows: ChartState[] }
  | { kind: 'group'; id: string; state: ChartState; boxes: Box[] }
  | { kind: 'reference'; id: string; lines: string[]; states: string[] };

export interface Arrow {
  from: string;
  to: string;
  lines: string[];
  transitions: ChartTransition[];
}

/** What is drawn, whatever the format. */
export interface View {
  initial: string | null;
  boxes: Box[];
  arrows: Arrow[];
}

export function describe({ event, guard, actions }: ChartTransition): string {
  const parts = [event, guard && `[${nameOf(guard)}]`, actions.length > 0 && `/ ${actions.map(nameOf).join(', ')}`];
  return parts.filter(Boolean).join(' ');
}

export function boxOf(graph: Graph, state: ChartState, full: boolean): Box {
  const { id, states } = state;
  if (states.length === 0) {
    const inner = graph.transitions.filter(({ source, target }) => source === id && target === null).map(describe);
    const details = full ? [...state.entry.map((action) => `entry / ${nameOf(action)}`), ...inner] : [];
    return {
      kind: 'state',
      id,
      name: state.key,
      state,
      lines: [...(state.effect ? [`do / ${state.effect}`] : []), ...details],
    };
  }
  if (full) return { kind: 'group', id, state, boxes: states.map((child) => boxOf(graph, child, full)) };
  // A list names the states in which the machine can stop. A group that has none names its decisions.
  const rows = descendants(state).filter(({ transient }) => !transient || onlyDecides(state));
  return { kind: 'list', id, state, rows };
}

export function allBoxes(boxes: Box[]): Box[] {
  return boxes.flatMap((box) => [box, ...(box.kind === 'group' ? allBoxes(box.boxes) : [])]);
}

/** Every state and every transition, each by itself. */
export function fullView(graph: Graph): View {
  const boxes = graph.root.states.map((state) => boxOf(graph, state, true));
  // A transition with no target is a line in its state's box. A group has no such lines, so there it is a loop.
  const leaves = new Set(allBoxes(boxes).flatMap(({ kind, id }) => (kind === 'state' ? id : [])));
  const arrows = graph.transitions
    .filter(({ source, target }) => target !== null || !leaves.has(source))
    .map((transition): Arrow => {
      const { source, target } = transition;
      const lines = describe(transition).split(/ (?=\/ )/);
      const from = source === '' || target === null ? `*${source}` : source;
      return { from, to: target ?? from, lines: lines.filter(Boolean), transitions: [transition] };
    });
  const references = unique(arrows.map(({ from }) => from).filter((id) => id.startsWith('*'))).map((id): Box => {
    const source = id.slice(1);
    return { kind: 'reference', id, lines: [`any ${source ? `${source} ` : ''}state`], states: [source] };
  });
  return { initial: graph.root.initial, boxes: [...boxes, ...references], arrows };
}
