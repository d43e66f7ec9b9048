import { TAGS, type Tag } from '../../machines/tags.js';
import { descendants, isWithin, transitionsFrom, type ChartState, type Graph } from './graph.js';
import { unique } from './lists.js';
import { routeOf, type Route } from './routes.js';

export interface StateFacts extends Pick<ChartState, 'id' | 'description' | 'effect'> {
  /** Its own tags and those of its groups. */
  tags: { name: string; meaning: string }[];
  /** Its own routes, then those of its groups and of the whole machine. */
  routes: Route[];
}

/** What a reader wants to know of each state. */
export function statesOf(graph: Graph): StateFacts[] {
  const states = descendants(graph.root);
  return states.map(({ id, description, effect, transient }) => {
    const tags = unique(states.filter((outer) => isWithin(id, outer.id)).flatMap((outer) => outer.tags));
    // The machine never stops in a deciding state, so no event reaches it there.
    const transitions = transitionsFrom(graph, id).filter(({ event }) => !transient || event === null);
    return {
      ...{ id, description, effect },
      tags: tags.map((name) => ({ name, meaning: TAGS[name as Tag] })),
      routes: transitions.map((transition) => routeOf(graph, transition)),
    };
  });
}
