import { descendants, isWithin, type ChartTransition, type Graph } from './graph.js';
import { boxOf, unique, type Arrow, type Box, type View } from './view.js';

/** A move that this many states have in common is drawn once. */
const SHARED_FROM = 4;
/** A state that leads back to this many earlier ones is a detour, and is drawn apart. */
const DETOUR_FROM = 3;
/** An arrow past this many boxes would go round the whole chart, so it ends at a signpost instead. */
const JUMP_FROM = 9;
const MOST_LINES = 3;

type DrawnTransition = ChartTransition & { target: string };
type Some<Item> = [Item, ...Item[]];

/** Some moves, drawn as one arrow to or from a box that stands for their many ends. */
interface StandIn {
  box: Box;
  arrow: Arrow;
}

function groupBy<Item>(items: Item[], keyOf: (item: Item) => string): Some<Item>[] {
  const groups = new Map<string, Some<Item>>();
  for (const item of items) groups.set(keyOf(item), [...(groups.get(keyOf(item)) ?? []), item] as Some<Item>);
  return [...groups.values()];
}

const sourcesOf = (moves: DrawnTransition[]): string[] => unique(moves.map(({ source }) => source));
const targetsOf = (moves: DrawnTransition[]): string[] => unique(moves.map(({ target }) => target));

function briefly(moves: DrawnTransition[]): string[] {
  const lines = unique(
    moves.flatMap(({ event, guard }) => {
      if (!guard || (event && moves.length > 1)) return event ?? [];
      const condition = `[${typeof guard.params === 'string' ? guard.params : guard.type}]`;
      return event ? `${event} ${condition}` : condition;
    }),
  );
  if (lines.length <= MOST_LINES) return lines;
  const named = [...lines.filter((line) => !line.startsWith('[')), ...lines.filter((line) => line.startsWith('['))];
  return [...named.slice(0, MOST_LINES - 1), `and ${lines.length - MOST_LINES + 1} more`];
}

/** A state that only picks one row of a list is drawn as part of that list. */
function boxFinder(boxes: Box[], moves: DrawnTransition[]): (state: string) => string {
  const lists = boxes.filter(({ kind }) => kind === 'list');
  const listOf = (state: string): string | undefined => lists.find(({ id }) => isWithin(state, id))?.id;
  const pickers = new Map<string, string>();
  for (const box of boxes) {
    if (box.kind !== 'state' || !box.state.transient) continue;
    const [list, ...others] = new Set(targetsOf(moves.filter(({ source }) => source === box.id)).map(listOf));
    if (list && others.length === 0) pickers.set(box.id, list);
  }
  return (state) => pickers.get(state) ?? listOf(state) ?? state;
}

function detoursOf(boxes: Box[], moves: DrawnTransition[]): string[] {
  return boxes.flatMap((box, index) => {
    const targets = targetsOf(moves.filter(({ source }) => source === box.id));
    const earlier = boxes.slice(0, index).filter(({ id }) => targets.includes(id));
    const works = box.kind === 'state' && !box.state.transient && !box.state.tags.includes('resting');
    return works && earlier.length >= DETOUR_FROM ? box.id : [];
  });
}

function signpost(arrow: Arrow): StandIn {
  const id = `*${arrow.from}.to.${arrow.to}`;
  return { box: { kind: 'shared', id, label: `to ${arrow.to}`, states: [arrow.to] }, arrow: { ...arrow, to: id } };
}

/** The usual run as one line of boxes. Groups become lists, and what can happen almost anywhere is drawn once. */
export function overviewView(graph: Graph): View {
  const everyBox = graph.root.states.map((state) => boxOf(graph, state, false));
  const moves = graph.transitions.filter((transition): transition is DrawnTransition => transition.target !== null);
  const drawnAs = boxFinder(everyBox, moves);
  const boxes = everyBox.filter(({ id }) => drawnAs(id) === id);
  const detours = detoursOf(boxes, moves);
  const resting = descendants(graph.root).filter(({ tags }) => tags.includes('resting'));
  const mood = (state: string): string => (resting.some(({ id }) => isWithin(state, id)) ? 'resting' : 'working');
  const isList = (id: string): boolean => boxes.some((box) => box.id === id && box.kind === 'list');
  const drawn = moves.filter(({ source, target }) => drawnAs(source) !== drawnAs(target) || !isList(drawnAs(target)));

  // The arrows that start a run, or that a decision falls back on, tell the story and stay where they are.
  const sideMoves = drawn.filter(
    ({ source, event, guard }) => (event ?? guard) && !(source === graph.root.initial && mood(source) === 'resting'),
  );
  const wayIn = ({ source, target }: DrawnTransition): string => `*${mood(source)}.${drawnAs(target)}`;
  const common = groupBy(sideMoves, (move) => `${move.event} ${wayIn(move)}`)
    .filter((group) => group[0].event && (sourcesOf(group).length >= SHARED_FROM || group[0].source === ''))
    .flat();
  const gathered = sideMoves.filter(
    (move) => detours.includes(move.target) || common.some((other) => wayIn(other) === wayIn(move)),
  );
  const returns = drawn.filter((move) => detours.includes(move.source) && !gathered.includes(move));

  const waysIn = groupBy(gathered, wayIn).map((transitions): StandIn => {
    const [first] = transitions;
    const sources = sourcesOf(transitions);
    const label = sources.includes('') ? 'any state' : `from ${mood(first.source)} states`;
    const usualFirst = [...transitions.filter((move) => common.includes(move)), ...transitions];
    return {
      box: { kind: 'shared', id: wayIn(first), label, states: sources },
      arrow: { from: wayIn(first), to: drawnAs(first.target), lines: briefly(usualFirst), transitions },
    };
  });
  const waysBack = groupBy(returns, ({ source }) => source).map((transitions): StandIn => {
    const from = transitions[0].source;
    return {
      box: { kind: 'shared', id: `*back.${from}`, label: 'back to work', states: targetsOf(transitions) },
      arrow: { from, to: `*back.${from}`, lines: briefly(transitions), transitions },
    };
  });
  const own = drawn.filter((move) => !gathered.includes(move) && !returns.includes(move));
  const arrows = groupBy(own, ({ source, target }) => `${drawnAs(source)} ${drawnAs(target)}`).map((all): Arrow => ({
    from: drawnAs(all[0].source),
    to: drawnAs(all[0].target),
    lines: briefly(all),
    transitions: all,
  }));
  const place = (id: string): number => boxes.findIndex((box) => box.id === id);
  const jumps = arrows.filter(
    ({ from, to }) =>
      mood(from) === 'working' && mood(to) === 'working' && Math.abs(place(to) - place(from)) >= JUMP_FROM,
  );
  const standIns = [...waysIn, ...waysBack, ...jumps.map(signpost)];
  return {
    initial: graph.root.initial,
    boxes: [...boxes, ...standIns.map(({ box }) => box)],
    arrows: [...arrows.filter((arrow) => !jumps.includes(arrow)), ...standIns.map(({ arrow }) => arrow)],
  };
}
