// Questions about a state that need only the chart, and no snapshot.

import type { AnyStateMachine, AnyStateNode, StateValue } from 'xstate';
import type { Tag } from './tags.js';

/** A machine as it stands. `state` is dotted, as in `halted.blocker`. */
export interface Standing<Context> {
  state: string;
  context: Context;
}

/** What a state and the states around it say of themselves. */
export interface Traits {
  effect: string | null;
  tags: ReadonlySet<string>;
}

export function stateName(value: StateValue): string {
  if (typeof value === 'string') return value;
  return Object.entries(value)
    .map(([parent, child]) => `${parent}.${stateName(child ?? '')}`)
    .join();
}

const tables = new WeakMap<AnyStateMachine, Map<string, Traits>>();

function leavesOf(node: AnyStateNode, outer: Traits): [string, Traits][] {
  const effect = (node.meta as { effect?: string } | undefined)?.effect ?? outer.effect;
  const own = { effect, tags: new Set([...outer.tags, ...node.tags]) };
  const children = Object.values(node.states);
  return children.length === 0 ? [[node.path.join('.'), own]] : children.flatMap((child) => leavesOf(child, own));
}

/** Undefined unless the machine can be in exactly that state. */
export function traitsOf(machine: AnyStateMachine, state: string): Traits | undefined {
  const table = tables.get(machine) ?? new Map(leavesOf(machine.root, { effect: null, tags: new Set() }));
  tables.set(machine, table);
  return table.get(state);
}

/** Whether a stored value is one that the machine takes: a path of single keys, down to a state with no children. */
export function isStateOf({ root }: AnyStateMachine, value: unknown): boolean {
  const isIn = ({ states }: AnyStateNode, inner: unknown): boolean => {
    const child = (key: string): AnyStateNode | undefined => (Object.hasOwn(states, key) ? states[key] : undefined);
    if (typeof inner === 'string') return ['atomic', 'final'].includes(child(inner)?.type ?? '');
    const [entry, ...others] = Object.entries(inner ?? {});
    const node = entry && child(entry[0]);
    return !!node && others.length === 0 && isIn(node, entry[1]);
  };
  return isIn(root, value);
}

export const hasTag = (machine: AnyStateMachine, state: string, tag: Tag): boolean =>
  traitsOf(machine, state)?.tags.has(tag) ?? false;

/** The outermost states with one of the tags. A group's name ends in a dot, so that each is a prefix of its states. */
export function statesTagged({ root }: AnyStateMachine, ...tags: Tag[]): string[] {
  const find = (node: AnyStateNode): string[] => {
    const children = Object.values(node.states);
    if (!tags.some((tag) => node.tags.includes(tag))) return children.flatMap(find);
    return [node.path.join('.') + (children.length > 0 ? '.' : '')];
  };
  return find(root);
}
