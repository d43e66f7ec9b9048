import { descendants, isWithin, type Graph } from './graph.js';

/** A state in which a machine rested, and the event that brought it there. */
export interface Visit {
  state: string;
  event: string | null;
  at: number;
}

/** The states entered and the transitions taken, in order. */
export interface Route {
  states: string[];
  transitions: number[];
}

export interface Marking {
  history?: readonly Visit[];
  /** By default, where the history ends. */
  current?: string;
}

export interface Marks {
  steps: (Visit & Route)[];
  visited: (state: string) => boolean;
  current: (state: string) => boolean;
}

/** Entering a state also enters its initial child. */
function entering(graph: Graph, id: string): string[] {
  const initial = descendants(graph.root).find((state) => state.id === id)?.initial;
  return initial ? [id, ...entering(graph, initial)] : [id];
}

function onward(graph: Graph, route: Route, from: string, event: string | null): Route[] {
  return graph.transitions
    .filter((transition) => transition.event === event && isWithin(from, transition.source))
    .map(({ id, target }) => ({
      states: [...route.states, ...(target === null ? [] : entering(graph, target))],
      transitions: [...route.transitions, id],
    }));
}

function routeTo(graph: Graph, from: string | undefined, { state, event }: Visit): Route {
  const start = entering(graph, graph.root.initial ?? '');
  const origin = from ?? start.at(-1) ?? '';
  const routes = event === null ? [] : onward(graph, { states: from ? [] : start, transitions: [] }, origin, event);
  if (!from) routes.push({ states: start, transitions: [] });

  const seen = new Set<string>();
  for (const route of routes) {
    const here = route.states.at(-1) ?? origin;
    if (here === state) return route;
    if (!seen.has(here)) routes.push(...onward(graph, route, here, null));
    seen.add(here);
  }
  // A history may have been written by an older machine.
  return { states: [state], transitions: [] };
}

/** Fills in the eventless steps that a history leaves out. Where several routes fit, it takes the shortest. */
export function traceOf(graph: Graph, history: readonly Visit[]): (Visit & Route)[] {
  return history.map((visit, index) => ({ ...visit, ...routeTo(graph, history[index - 1]?.state, visit) }));
}

export function marksOf(graph: Graph, { history = [], current = history.at(-1)?.state }: Marking): Marks {
  const steps = traceOf(graph, history);
  const entered = [...new Set(steps.flatMap(({ states }) => states))];
  return {
    steps,
    visited: (state) => entered.some((id) => isWithin(id, state)),
    current: (state) => current !== undefined && isWithin(current, state),
  };
}
