// What a picture of one part of a machine shows: each state, and under it every route in the order of trying.
import { descendants, isResting, type ChartState, type ChartTransition, type Graph } from './graph.js';
import { groupBy, unique, type NonEmpty } from './lists.js';
import { routeOf, sharedRoutesOf } from './routes.js';
import type { Arrow, Box } from './view.js';

type PlainBox = Extract<Box, { kind: 'state' | 'reference' }>;

/** A state, or several that share their routes, with the arrows that leave it. */
export interface Block {
  source: PlainBox;
  /** Each ends at a box of its own that names the target, so that no arrows cross. */
  branches: { arrow: Arrow; target: PlainBox }[];
  /** A route to the state of the next block, which is drawn last as an arrow straight down to it. */
  onward: Arrow | null;
}

/** Cuts the machine's outermost states, in the order of its definition, into parts that begin at the given states. */
export function partsOf({ id, root }: Graph, firstStates: string[]): ChartState[][] {
  const cuts = firstStates.map((first) => root.states.findIndex((state) => state.id === first));
  if (cuts[0] !== 0 || cuts.some((cut, index) => cut <= (cuts[index - 1] ?? -1)))
    throw new Error(`The ${id} machine does not start with the first of these, in this order: ${firstStates.join()}.`);
  return cuts.map((cut, index) => root.states.slice(cut, cuts[index + 1]));
}

function labelOf(graph: Graph, transition: ChartTransition): string {
  const { order, event, guard } = routeOf(graph, transition);
  const condition = guard ? `[${guard}]` : order && (event ? '(otherwise)' : 'otherwise');
  return [order && `${order}.`, event, condition].filter(Boolean).join(' ');
}

const reference = (id: string, lines: string[], states: string[]): PlainBox => ({
  kind: 'reference',
  id,
  lines,
  states,
});

/** `next` is the box of the following block. */
function blockOf(graph: Graph, source: PlainBox, transitions: ChartTransition[], next?: PlainBox): Block {
  // Routes that are tried in order or need no event each keep their own arrow. Events with the same ending share one.
  const groups = groupBy(transitions, (transition) => {
    const { id, order, event, target, outcome } = routeOf(graph, transition);
    return order || !event ? `${id}` : `${target} ${outcome}`;
  });
  const arrowTo = (to: string, group: NonEmpty<ChartTransition>): Arrow => {
    const label = unique(group.map((transition) => labelOf(graph, transition))).join(', ');
    return { from: source.id, to, lines: [label], transitions: group };
  };
  const onward = groups.findLast(([first]) => {
    const { order, event, guard, target, outcome } = routeOf(graph, first);
    const mayComeLast = !guard || (event && !order);
    return next?.kind === 'state' && target === next.id && !outcome && mayComeLast;
  });
  const branches = groups
    .filter((group) => group !== onward)
    .map((group) => {
      const { id, target, outcome } = routeOf(graph, group[0]);
      const label = [target, outcome].filter(Boolean).join(', ');
      return { arrow: arrowTo(`*to.${id}`, group), target: reference(`*to.${id}`, [label], [target ?? '']) };
    });
  return { source, branches, onward: onward && next ? arrowTo(next.id, onward) : null };
}

/** A group has a box only if it has routes of its own. */
function sourceBoxOf(graph: Graph, state: ChartState): PlainBox | null {
  const { id, effect, states } = state;
  const own = graph.transitions.filter(({ source }) => source === id);
  const staying = own.filter(({ target }) => target === null).map((transition) => `on ${labelOf(graph, transition)}`);
  const lines = [...(effect ? [`do / ${effect}`] : []), ...staying];
  if (states.length > 0) return own.length > 0 ? reference(id, [`any ${id} state`, ...lines], [id]) : null;
  const tags = isResting(graph, id) && !state.transient ? ['resting'] : [];
  return { kind: 'state', id, name: id, state: { ...state, tags }, lines };
}

export function blocksOf(graph: Graph, part: ChartState[]): Block[] {
  const boxes = part
    .flatMap((state) => [state, ...descendants(state)])
    .flatMap((state) => sourceBoxOf(graph, state) ?? []);
  const leaving = graph.transitions.filter(({ source, target }) => target && boxes.some(({ id }) => id === source));
  const sourcesOf = (transitions: ChartTransition[]): string[] => unique(transitions.map(({ source }) => source));

  // Nearly every working state can be cancelled or meet a fault. Those arrows start at one box that lists the states.
  const shared = sharedRoutesOf(graph)
    .map(({ ids }) => leaving.filter(({ id, source }) => ids.includes(id) && !isResting(graph, source)))
    .filter(({ length }) => length > 1);
  const sharedBlocks = groupBy(shared, (transitions) => sourcesOf(transitions).join()).map((lists) => {
    const sources = sourcesOf(lists[0]);
    return blockOf(graph, reference(`*from.${sources.join()}`, ['from each of', ...sources], sources), lists.flat());
  });
  const ownBlocks = boxes.map((box, index) => {
    const own = leaving.filter((transition) => transition.source === box.id && !shared.flat().includes(transition));
    return blockOf(graph, box, own, boxes[index + 1]);
  });
  return [...ownBlocks, ...sharedBlocks];
}
