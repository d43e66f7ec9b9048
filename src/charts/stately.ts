import type { ChartState, ChartTransition, Graph, Named } from './graph.js';
import { marksOf, type Marking } from './trace.js';

interface TransitionConfig {
  target?: string;
  guard?: Named;
  actions?: Named[];
}

export interface StateConfig {
  id?: string;
  description?: string;
  initial?: string;
  tags?: string[];
  meta?: { effect: string };
  entry?: Named[];
  always?: TransitionConfig[];
  on?: Record<string, TransitionConfig[]>;
  states?: Record<string, StateConfig>;
}

/** An XState machine config, as Stately's editor imports it. A path is marked by the tags `visited` and `current`. */
export function toStatelyJson(graph: Graph, marking: Marking = {}): StateConfig {
  const marks = marksOf(graph, marking);

  const transitionConfig = ({ target, guard, actions }: ChartTransition): TransitionConfig => ({
    ...(target !== null && { target: `#${graph.id}.${target}` }),
    ...(guard && { guard }),
    ...(actions.length > 0 && { actions }),
  });

  function stateConfig({ id, description, effect, entry, states, ...state }: ChartState): StateConfig {
    const own = graph.transitions.filter(({ source }) => source === id);
    const upon = (name: string | null): TransitionConfig[] =>
      own.filter(({ event }) => event === name).map(transitionConfig);
    const events = own.flatMap(({ event }) => event ?? []);
    const tags = [...state.tags, ...(['visited', 'current'] as const).filter((mark) => id && marks[mark](id))];
    const initial = states.find((child) => child.id === state.initial)?.key;
    return {
      ...(description && { description }),
      ...(initial && { initial }),
      ...(tags.length > 0 && { tags }),
      ...(effect && { meta: { effect } }),
      ...(entry.length > 0 && { entry }),
      ...(upon(null).length > 0 && { always: upon(null) }),
      ...(events.length > 0 && { on: Object.fromEntries(events.map((event) => [event, upon(event)])) }),
      ...(states.length > 0 && { states: Object.fromEntries(states.map((child) => [child.key, stateConfig(child)])) }),
    };
  }

  return { id: graph.id, ...stateConfig(graph.root) };
}
