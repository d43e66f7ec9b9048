// The default chart: the usual run as one line of boxes, with what can happen almost anywhere drawn once.
import { isResting, isWithin, type ChartTransition, type Graph } from './graph.js';
import { groupBy, unique } from './lists.js';
import { SHARED_FROM } from './routes.js';
import { boxOf, type Arrow, type Box, type View } from './view.js';

/** A working state that returns to this many earlier ones, as a task's `waiting` does, is drawn beside the run. */
const RETURNS_FROM = 3;
/** An arrow past this many boxes would go round the whole chart, so it ends at a box that names its target. */
const LONG_ARROW_FROM = 9;
const MOST_LINES = 3;

/** A transition that has a target. */
type Move = ChartTransition & { target: string };

/** An arrow with a `reference` box at one end, in place of the states that it really joins. */
interface ShortenedArrow {
  box: Box;
  arrow: Arrow;
}

const sourcesOf = (moves: Move[]): string[] => unique(moves.map(({ source }) => source));
const targetsOf = (moves: Move[]): string[] => unique(moves.map(({ target }) => target));

/** The label of an arrow that stands for all these moves. */
function labelOf(moves: Move[]): string[] {
  const lines = unique(
    moves.flatMap(({ event, guard }) => {
      if (!guard) return event ?? (moves.length > 1 ? 'otherwise' : []);
      if (event && moves.length > 1) return event;
      const condition = `[${typeof guard.params === 'string' ? guard.params : guard.type}]`;
      return event ? `${event} ${condition}` : condition;
    }),
  );
  const events = unique(moves.flatMap(({ event }) => event ?? []));
  if (lines.length <= MOST_LINES)
    return [...lines].sort((a, b) => Number(a === 'otherwise') - Number(b === 'otherwise'));
  if (events.length === 0) return [`${moves.length} routes`];
  const named = events.slice(0, MOST_LINES - 1);
  return [...named, `and ${lines.length - named.length} more`];
}

/**
 * Gives the id of the box in which a state is drawn. A deciding state that leads only into one list, as `halting`
 * leads into `halted`, is drawn as that list.
 */
function boxFinder(boxes: Box[], moves: Move[]): (state: string) => string {
  const lists = boxes.filter(({ kind }) => kind === 'list');
  const listOf = (state: string): string | undefined => lists.find(({ id }) => isWithin(state, id))?.id;
  const mergedInto = new Map<string, string>();
  for (const box of boxes) {
    if (box.kind !== 'state' || !box.state.transient) continue;
    const [list, ...others] = new Set(targetsOf(moves.filter(({ source }) => source === box.id)).map(listOf));
    if (list && others.length === 0) mergedInto.set(box.id, list);
  }
  return (state) => mergedInto.get(state) ?? listOf(state) ?? state;
}

function statesBesideTheRun(boxes: Box[], moves: Move[]): string[] {
  return boxes.flatMap((box, index) => {
    const targets = targetsOf(moves.filter(({ source }) => source === box.id));
    const earlier = boxes.slice(0, index).filter(({ id }) => targets.includes(id));
    const works = box.kind === 'state' && !box.state.transient && !box.state.tags.includes('resting');
    return works && earlier.length >= RETURNS_FROM ? box.id : [];
  });
}

function shorten(arrow: Arrow): ShortenedArrow {
  const id = `*${arrow.from}.to.${arrow.to}`;
  const box: Box = { kind: 'reference', id, lines: [`to ${arrow.to}`], states: [arrow.to] };
  return { box, arrow: { ...arrow, to: id } };
}

export function overviewView(graph: Graph): View {
  const everyBox = graph.root.states.map((state) => boxOf(graph, state, false));
  const moves = graph.transitions.filter((transition): transition is Move => transition.target !== null);
  const drawnAs = boxFinder(everyBox, moves);
  const boxes = everyBox.filter(({ id }) => drawnAs(id) === id);
  const place = (id: string): number => boxes.findIndex((box) => box.id === id);
  const beside = statesBesideTheRun(boxes, moves);
  const activity = (state: string): string => (isResting(graph, state) ? 'resting' : 'working');
  const isList = (id: string): boolean => boxes[place(id)]?.kind === 'list';
  const drawn = moves.filter(({ source, target }) => drawnAs(source) !== drawnAs(target) || !isList(drawnAs(target)));
  const endsOf = ({ source, target }: Move): string => `${drawnAs(source)} ${drawnAs(target)}`;

  // Two kinds of arrow keep their real source: the one that starts a first run, as a plan's `run` from `new` does, and
  // one that holds a decision's last resort, as the one from `resolving` to `halted` does.
  const lastResorts = drawn.filter(({ event, guard, target }) => !event && !guard && !beside.includes(target));
  const movable = drawn.filter(
    (move) =>
      !lastResorts.some((other) => endsOf(other) === endsOf(move)) &&
      !(move.source === graph.root.initial && isResting(graph, move.source)),
  );
  // The states that are defined before the initial one begin a later run. With it, they share one box of sources.
  const beginsRun = ({ source, target }: Move): boolean =>
    isResting(graph, source) && place(drawnAs(target)) <= place(graph.root.initial ?? '') && !isResting(graph, target);
  const wayIn = ({ source, target }: Move): string => `*${activity(source)}.${drawnAs(target)}`;
  const common = groupBy(movable, (move) => `${move.event} ${wayIn(move)}`)
    .filter((group) => group[0].event && (sourcesOf(group).length >= SHARED_FROM || group[0].source === ''))
    .flat();
  const joinsCommon = (move: Move): boolean => common.some((other) => wayIn(other) === wayIn(move));
  // A plan's `withdrawing` leads only where common moves lead. With no arrow of its own it would look like a dead end.
  const keepsArrow = (move: Move): boolean =>
    !common.includes(move) &&
    !isResting(graph, move.source) &&
    drawn.filter(({ source }) => drawnAs(source) === drawnAs(move.source)).every(joinsCommon);
  const gathered = movable.filter(
    (move) => beside.includes(move.target) || beginsRun(move) || (joinsCommon(move) && !keepsArrow(move)),
  );
  const returns = drawn.filter((move) => beside.includes(move.source) && !gathered.includes(move));

  const sourceBoxOf = (move: Move): string => (beginsRun(move) ? '*resting' : wayIn(move));
  const sourceBoxes = groupBy(gathered, sourceBoxOf).map((group): Box => {
    const states = sourcesOf(group);
    const label = states.includes('') ? 'any state' : `from ${activity(group[0].source)} states`;
    return { kind: 'reference', id: sourceBoxOf(group[0]), lines: [label], states };
  });
  const waysIn = groupBy(gathered, wayIn).map((transitions): Arrow => {
    const [first] = transitions;
    const commonFirst = [...new Set([...transitions.filter((move) => common.includes(move)), ...transitions])];
    return { from: sourceBoxOf(first), to: drawnAs(first.target), lines: labelOf(commonFirst), transitions };
  });
  const waysBack = groupBy(returns, ({ source }) => source).map((transitions): ShortenedArrow => {
    const from = transitions[0].source;
    return {
      box: { kind: 'reference', id: `*back.${from}`, lines: ['back to work'], states: targetsOf(transitions) },
      arrow: { from, to: `*back.${from}`, lines: labelOf(transitions), transitions },
    };
  });
  const own = drawn.filter((move) => !gathered.includes(move) && !returns.includes(move));
  const arrows = groupBy(own, endsOf).map((transitions): Arrow => {
    const [{ source, target }] = transitions;
    return { from: drawnAs(source), to: drawnAs(target), lines: labelOf(transitions), transitions };
  });
  const long = arrows.filter(
    ({ from, to }) =>
      !isResting(graph, from) && !isResting(graph, to) && Math.abs(place(to) - place(from)) >= LONG_ARROW_FROM,
  );
  const shortened = [...waysBack, ...long.map(shorten)];
  return {
    initial: graph.root.initial,
    boxes: [...boxes, ...sourceBoxes, ...shortened.map(({ box }) => box)],
    arrows: [...arrows.filter((arrow) => !long.includes(arrow)), ...waysIn, ...shortened.map(({ arrow }) => arrow)],
  };
}
