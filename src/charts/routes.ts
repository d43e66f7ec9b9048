// A route is a transition as a reader is told of it.
import { nameOf, type ChartTransition, type Graph } from './graph.js';
import { groupBy } from './lists.js';

/** A route that this many states have in common is drawn and described once. */
export const SHARED_FROM = 4;

/** The actions whose parameter says how the route ends, and the word for that parameter. */
const OUTCOMES: Record<string, string> = { haltFor: 'halt', beginRun: 'goal', proceed: 'goal' };

export interface Route extends Pick<ChartTransition, 'id' | 'source' | 'target' | 'event'> {
  /** Its place, from 1, among its state's routes for the same event. Null when it is the only one. */
  order: number | null;
  guard: string | null;
  /** The sentence that says when the guard holds. */
  meaning: string | null;
  /** The halt that it names or the goal that it gives the run, as in `halt: stalled`. */
  outcome: string | null;
  /** The actions that `outcome` does not already stand for. */
  actions: string[];
}

/** The same routes for one event, in each of several states. */
export interface SharedRoutes {
  event: string;
  sources: string[];
  /** Those of the first source. */
  routes: Route[];
  /** The transitions of all the sources. */
  ids: number[];
}

export function routeOf(graph: Graph, transition: ChartTransition): Route {
  const { id, source, target, event, guard, actions } = transition;
  const alternatives = graph.transitions.filter((other) => other.source === source && other.event === event);
  const naming = actions.find(({ type, params }) => Object.hasOwn(OUTCOMES, type) && typeof params === 'string');
  return {
    ...{ id, source, target, event },
    order: alternatives.length > 1 ? alternatives.indexOf(transition) + 1 : null,
    guard: guard && nameOf(guard),
    meaning: (guard && graph.meanings[guard.type]?.replace('{}', String(guard.params))) ?? null,
    outcome: naming ? `${OUTCOMES[naming.type]}: ${naming.params as string}` : null,
    actions: actions.filter((action) => action !== naming).map(nameOf),
  };
}

export const routesOf = (graph: Graph): Route[] => graph.transitions.map((transition) => routeOf(graph, transition));

export function sharedRoutesOf(graph: Graph): SharedRoutes[] {
  const withEvent = routesOf(graph).filter(({ event }) => event !== null);
  const lists = groupBy(withEvent, ({ source, event }) => `${source} ${event}`);
  return groupBy(lists, (routes) => JSON.stringify(routes.map((route) => ({ ...route, id: 0, source: '' }))))
    .filter(({ length }) => length >= SHARED_FROM)
    .map((alike) => ({
      event: alike[0][0].event ?? '',
      sources: alike.map(([{ source }]) => source),
      routes: alike[0],
      ids: alike.flat().map(({ id }) => id),
    }));
}
