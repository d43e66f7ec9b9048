// Works out from a record's history which states a machine entered, and which transitions it can have taken.
import { descendants, isWithin, transitionsFrom, type Graph } from './graph.js';

/** A state in which a machine stopped, and the event that brought it there. */
export interface Visit {
  state: string;
  event: string | null;
  at: number;
}

/** What is known of one step. A history names only its event and the state in which it ended. */
export interface StepTrace {
  /** The states that were certainly entered, in order. */
  states: string[];
  /** Each chain of transition ids that fits the step. One of them was taken. It is empty when none fits. */
  candidates: number[][];
}

export interface Marking {
  history?: readonly Visit[];
  /** By default, where the history ends. */
  current?: string;
}

export interface Marks {
  visited: (state: string) => boolean;
  current: (state: string) => boolean;
  /** Whether one of these transitions was certainly taken. */
  taken: (transitions: number[]) => boolean;
}

interface Chain {
  states: string[];
  transitions: number[];
}

/**
 * In format 1 a task waited for its slot inside `coding`, so such a history goes from `judging` straight to `coding`.
 * Today that takes this event as well.
 */
const UNRECORDED_IN_FORMAT_1 = 'slot.granted';

/** Entering a state also enters its initial child. */
function entering(graph: Graph, id: string): string[] {
  const initial = descendants(graph.root).find((state) => state.id === id)?.initial;
  return initial ? [id, ...entering(graph, initial)] : [id];
}

function extend(graph: Graph, chain: Chain, from: string, events: (string | null)[]): Chain[] {
  return transitionsFrom(graph, from)
    .filter(({ event }) => events.includes(event))
    .map(({ id, target }) => ({
      states: [...chain.states, ...(target === null ? [] : entering(graph, target))],
      transitions: [...chain.transitions, id],
    }));
}

function chainsOf(graph: Graph, from: string | undefined, { state, event }: Visit): Chain[] {
  const start: Chain = { states: from ? [] : entering(graph, graph.root.initial ?? ''), transitions: [] };
  const endOf = (chain: Chain): string => chain.states.at(-1) ?? from ?? '';
  const complete = (chains: Chain[], events: (string | null)[]): Chain[] =>
    chains.flatMap((chain) => {
      if (endOf(chain) === state) return [chain];
      const longer = extend(graph, chain, endOf(chain), events);
      const withoutLoops = longer.filter(
        (next) => next.states.length > chain.states.length && !chain.states.includes(endOf(next)),
      );
      return complete(withoutLoops, events);
    });

  const afterEvent = event === null ? [] : extend(graph, start, endOf(start), [event]);
  const exact = complete(afterEvent, [null]);
  if (exact.length > 0) return exact;
  // The first step of a history may be the record's creation, which is no event of the machine.
  return from ? complete(afterEvent, [null, UNRECORDED_IN_FORMAT_1]) : complete([start], [null]);
}

function traceStep(graph: Graph, from: string | undefined, visit: Visit): StepTrace {
  const chains = chainsOf(graph, from, visit);
  // No chain fits a step that only an older machine had, or the step `upgraded`, which no machine takes.
  if (!chains[0]) return { states: [visit.state], candidates: [] };
  return {
    states: chains[0].states.filter((state) => chains.every(({ states }) => states.includes(state))),
    candidates: chains.map(({ transitions }) => transitions),
  };
}

/** Fills in the eventless transitions that a history leaves out. */
export function traceOf(graph: Graph, history: readonly Visit[]): (Visit & StepTrace)[] {
  return history.map((visit, index) => ({ ...visit, ...traceStep(graph, history[index - 1]?.state, visit) }));
}

/**
 * A retry reaches `pending` by one of five guarded transitions, and the history does not say which. An arrow that
 * stands for all five is marked as taken, and an arrow that stands for one of them is not.
 */
export function marksOfSteps(steps: readonly StepTrace[], current?: string): Marks {
  const entered = [...new Set(steps.flatMap(({ states }) => states))];
  return {
    visited: (state) => entered.some((id) => isWithin(id, state)),
    current: (state) => current !== undefined && isWithin(current, state),
    taken: (transitions) =>
      steps.some(
        ({ candidates }) =>
          candidates.length > 0 && candidates.every((chain) => chain.some((id) => transitions.includes(id))),
      ),
  };
}

export function marksOf(graph: Graph, { history = [], current = history.at(-1)?.state }: Marking): Marks {
  return marksOfSteps(traceOf(graph, history), current);
}
