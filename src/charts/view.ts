import { descendants, isWithin, nameOf, type ChartState, type ChartTransition, type Graph } from './graph.js';
import type { Marking } from './trace.js';

export interface ChartOptions extends Marking {
  /** Draw every transition by itself, with its actions. */
  full?: boolean;
}

/** A `group` has its children drawn inside it; a `list` only names them. `shared` stands for several states. */
export type Box =
  | { kind: 'state'; id: string; state: ChartState; lines: string[] }
  | { kind: 'list'; id: string; state: ChartState; rows: ChartState[] }
  | { kind: 'group'; id: string; state: ChartState; boxes: Box[] }
  | { kind: 'shared'; id: string; label: string; sources: string[] };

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

/** A move that this many states have in common is drawn once. */
const SHARED_FROM = 4;
const MOST_LINES = 3;

function groupBy<Item>(items: Item[], keyOf: (item: Item) => string): [Item, ...Item[]][] {
  const groups = new Map<string, [Item, ...Item[]]>();
  for (const item of items) {
    const key = keyOf(item);
    groups.set(key, [...(groups.get(key) ?? []), item] as [Item, ...Item[]]);
  }
  return [...groups.values()];
}

const unique = (texts: string[]): string[] => [...new Set(texts)];

const sourcesOf = (moves: ChartTransition[]): string[] => unique(moves.map(({ source }) => source));

export function describe({ event, guard, actions }: ChartTransition): string {
  const parts = [event, guard && `[${nameOf(guard)}]`, actions.length > 0 && `/ ${actions.map(nameOf).join(', ')}`];
  return parts.filter(Boolean).join(' ');
}

function briefly(transitions: ChartTransition[]): string[] {
  const lines = unique(
    transitions.flatMap(({ event, guard }) => {
      if (!guard || (event && transitions.length > 1)) return event ?? [];
      const condition = `[${typeof guard.params === 'string' ? guard.params : guard.type}]`;
      return event ? `${event} ${condition}` : condition;
    }),
  );
  // Many conditions that lead into one list only repeat its rows.
  return lines.length > MOST_LINES && transitions.every(({ event }) => !event) ? [] : lines;
}

function boxOf(graph: Graph, state: ChartState, full: boolean): Box {
  const { id, states } = state;
  if (states.length === 0) {
    const inner = graph.transitions.filter(({ source, target }) => source === id && target === null).map(describe);
    const details = full ? [...state.entry.map((action) => `entry / ${nameOf(action)}`), ...inner] : [];
    return { kind: 'state', id, state, lines: [...(state.effect ? [`do / ${state.effect}`] : []), ...details] };
  }
  if (full || !state.tags.includes('resting')) {
    return { kind: 'group', id, state, boxes: states.map((child) => boxOf(graph, child, full)) };
  }
  return { kind: 'list', id, state, rows: descendants(state).filter(({ transient }) => !transient) };
}

export function allBoxes(boxes: Box[]): Box[] {
  return boxes.flatMap((box) => [box, ...(box.kind === 'group' ? allBoxes(box.boxes) : [])]);
}

type Move = ChartTransition & { target: string };

function fullView(graph: Graph, boxes: Box[]): View {
  // What is not written inside a state's box loops back to where it is defined.
  const leaves = new Set(allBoxes(boxes).flatMap(({ kind, id }) => (kind === 'state' ? id : [])));
  const arrows = graph.transitions
    .filter(({ source, target }) => target !== null || !leaves.has(source))
    .map((transition): Arrow => {
      const { source, target } = transition;
      const lines = describe(transition).split(/ (?=\/ )/);
      const from = source === '' || target === null ? `*${source}` : source;
      return { from, to: target ?? from, lines: lines.filter(Boolean), transitions: [transition] };
    });
  const shared = unique(arrows.map(({ from }) => from).filter((id) => id.startsWith('*'))).map((id): Box => {
    const source = id.slice(1);
    return { kind: 'shared', id, label: `any ${source ? `${source} ` : ''}state`, sources: [source] };
  });
  return { initial: graph.root.initial, boxes: [...boxes, ...shared], arrows };
}

function glanceView(graph: Graph, boxes: Box[]): View {
  const lists = allBoxes(boxes).filter(({ kind }) => kind === 'list');
  const drawnAs = (id: string): string => lists.find((list) => isWithin(id, list.id))?.id ?? id;
  const resting = descendants(graph.root).filter(({ tags }) => tags.includes('resting'));
  const mood = (source: string): string => (resting.some(({ id }) => isWithin(source, id)) ? 'resting' : 'working');

  const moves = graph.transitions.filter((transition): transition is Move => transition.target !== null);
  // The arrows that start a run, or that a decision falls back on, tell the story and stay where they are.
  const sideMoves = moves.filter(
    ({ source, event, guard }) => (event ?? guard) && !(source === graph.root.initial && mood(source) === 'resting'),
  );
  const standIn = ({ source, target }: Move): string => `*${mood(source)}.${target}`;
  const common = groupBy(sideMoves, (move) => `${move.event} ${standIn(move)}`)
    .filter((group) => group[0].event && (sourcesOf(group).length >= SHARED_FROM || group[0].source === ''))
    .flat();
  const gathered = sideMoves.filter((move) => common.some((other) => standIn(other) === standIn(move)));

  const shared = groupBy(gathered, standIn).map((transitions): { box: Box; arrow: Arrow } => {
    const [first] = transitions;
    const usual = transitions.filter((move) => common.includes(move));
    const rare = transitions.filter((move) => !common.includes(move));
    const lines = [...briefly(usual), ...rare.map((move) => `${move.source.split('.').at(-1)}: ${briefly([move])[0]}`)];
    const sources = sourcesOf(transitions);
    const label = sources.includes('') ? 'any state' : `from ${mood(first.source)} states`;
    return {
      box: { kind: 'shared', id: standIn(first), label, sources },
      arrow: { from: standIn(first), to: drawnAs(first.target), lines, transitions },
    };
  });
  const own = moves.filter((move) => !gathered.includes(move));
  const arrows = groupBy(own, ({ source, target }) => `${drawnAs(source)} ${drawnAs(target)}`)
    .map((all) => ({ from: drawnAs(all[0].source), to: drawnAs(all[0].target), lines: briefly(all), transitions: all }))
    .filter(({ from, to }) => from !== to || !lists.some(({ id }) => id === to));
  return {
    initial: graph.root.initial,
    boxes: [...boxes, ...shared.map(({ box }) => box)],
    arrows: [...arrows, ...shared.map(({ arrow }) => arrow)],
  };
}

export function viewOf(graph: Graph, full = false): View {
  const boxes = graph.root.states.map((state) => boxOf(graph, state, full));
  return full ? fullView(graph, boxes) : glanceView(graph, boxes);
}
