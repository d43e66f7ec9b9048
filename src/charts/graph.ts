import type { AnyStateMachine, AnyStateNode, AnyTransitionDefinition } from 'xstate';

/** A guard or an action, as the machine names it. */
export interface Named {
  type: string;
  params?: unknown;
}

export interface ChartState {
  /** Dotted, as in `halted.blocker`. The machine itself is the empty string. */
  id: string;
  key: string;
  description: string | null;
  effect: string | null;
  tags: string[];
  entry: Named[];
  /** The id of the child that is entered first. */
  initial: string | null;
  /** It only decides: one of its eventless transitions has no guard, so the machine never stops in it. */
  transient: boolean;
  states: ChartState[];
}

export interface ChartTransition {
  /** Its position in `transitions`. */
  id: number;
  source: string;
  /** Null when it changes no state. */
  target: string | null;
  /** Null when it is eventless. */
  event: string | null;
  guard: Named | null;
  actions: Named[];
}

export interface Graph {
  id: string;
  root: ChartState;
  transitions: ChartTransition[];
  /** By a guard's name, the sentence that says when it holds. */
  meanings: Record<string, string>;
}

const idOf = (node: AnyStateNode): string => node.path.join('.');

function named(reference: unknown): Named {
  if (typeof reference === 'string') return { type: reference };
  if (typeof reference === 'function') return { type: reference.name || 'inline' };
  const { type, params } = reference as Named;
  return params === undefined || typeof params === 'function' ? { type } : { type, params };
}

function stateOf(node: AnyStateNode): ChartState {
  const states = Object.values(node.states).map(stateOf);
  return {
    id: idOf(node),
    key: node.key,
    description: node.description ?? null,
    effect: (node.meta as { effect?: string } | undefined)?.effect ?? null,
    tags: [...node.tags],
    entry: node.entry.map(named),
    initial: states.find(({ key }) => key === node.config.initial)?.id ?? null,
    transient: node.always?.some(({ guard }) => !guard) ?? false,
    states,
  };
}

/** Every transition of a state and of those inside it, in the order that `graphOf` numbers them. */
export function definitionsOf(node: AnyStateNode): AnyTransitionDefinition[] {
  const own = [...(node.always ?? []), ...[...node.transitions.values()].flat()];
  return [...own, ...Object.values(node.states).flatMap(definitionsOf)];
}

/** A machine's definition as plain JSON. */
export function graphOf(machine: AnyStateMachine): Graph {
  const transitions = definitionsOf(machine.root).map(({ source, target, eventType, guard, actions }, id) => ({
    id,
    source: idOf(source),
    target: target?.[0] ? idOf(target[0]) : null,
    event: (eventType as string) || null,
    guard: guard ? named(guard) : null,
    actions: actions.map(named),
  }));
  const guards = Object.entries(machine.implementations.guards as Record<string, { meaning?: string }>);
  const meanings = Object.fromEntries(guards.flatMap(([name, { meaning }]) => (meaning ? [[name, meaning]] : [])));
  return { id: machine.id, root: stateOf(machine.root), transitions, meanings };
}

/** All the states inside one, parents first. */
export function descendants(state: ChartState): ChartState[] {
  return state.states.flatMap((child) => [child, ...descendants(child)]);
}

export function isWithin(id: string, ancestor: string): boolean {
  return ancestor === '' || id === ancestor || id.startsWith(`${ancestor}.`);
}

export function isResting({ root }: Graph, id: string): boolean {
  return descendants(root).some((state) => state.tags.includes('resting') && isWithin(id, state.id));
}

/** A deciding state, or a group that has no other states. */
export function onlyDecides({ transient, states }: ChartState): boolean {
  return transient || (states.length > 0 && states.every(onlyDecides));
}

/**
 * The transitions that can be taken in a state, in the order in which they are tried: its own, then those of the groups
 * around it. A group's transition is left out if the state takes the same event with no guard.
 */
export function transitionsFrom({ transitions }: Graph, id: string): ChartTransition[] {
  return transitions
    .filter(({ source }) => isWithin(id, source))
    .sort((a, b) => b.source.length - a.source.length)
    .filter(({ event }, index, all) => !all.slice(0, index).some((inner) => inner.event === event && !inner.guard));
}

export function nameOf({ type, params }: Named): string {
  if (params === undefined) return type;
  return `${type}(${typeof params === 'string' ? params : JSON.stringify(params)})`;
}
