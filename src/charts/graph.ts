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
  /** The machine only ever passes through it. */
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
  return { id: machine.id, root: stateOf(machine.root), transitions };
}

/** All the states inside one, parents first. */
export function descendants(state: ChartState): ChartState[] {
  return state.states.flatMap((child) => [child, ...descendants(child)]);
}

export function isWithin(id: string, ancestor: string): boolean {
  return ancestor === '' || id === ancestor || id.startsWith(`${ancestor}.`);
}

export function nameOf({ type, params }: Named): string {
  if (params === undefined) return type;
  return `${type}(${typeof params === 'string' ? params : JSON.stringify(params)})`;
}
