import { descendants, isWithin, type ChartState, type Graph } from './graph.js';
import { describe, unique } from './view.js';

export interface StateFacts extends Pick<ChartState, 'id' | 'description' | 'effect'> {
  events: string[];
  /** Its own transitions, then its groups' and the whole machine's. */
  moves: { id: number; words: string; target: string | null }[];
}

/** What a reader wants to know of each state. */
export function statesOf({ root, transitions }: Graph): StateFacts[] {
  return descendants(root).map(({ id, description, effect, transient }) => {
    const moves = transitions
      .filter(({ source }) => (transient ? source === id : isWithin(id, source)))
      .sort((a, b) => b.source.length - a.source.length);
    return {
      ...{ id, description, effect },
      events: unique(moves.flatMap(({ event }) => event ?? [])),
      moves: moves.map((move) => ({ id: move.id, words: describe(move), target: move.target })),
    };
  });
}
