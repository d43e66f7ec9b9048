import type { AnyStateMachine } from 'xstate';
import { graphOf, statesOf, toSvg, type StateFacts } from '../charts/index.js';
import { Refusal } from '../system/errors.js';
import type { Routes } from './server.js';

export interface SiteView {
  /** Null when only the machines are served. */
  repository: string | null;
}

export interface MachineView {
  names: string[];
  description: string | null;
  states: StateFacts[];
  svg: string;
}

type Machines = Record<string, AnyStateMachine>;

async function machineView(machines: Machines, name: string): Promise<MachineView> {
  const names = Object.keys(machines);
  const machine = names.includes(name) && machines[name];
  if (!machine) throw new Refusal('not_found', 'There is no such machine.', `There are: ${names.join(', ')}.`);
  const graph = graphOf(machine);
  return { names, description: graph.root.description, states: statesOf(graph), svg: await toSvg(graph) };
}

/** The views that need no repository. A chart is drawn again only when `current` gives other machines. */
export function machineRoutes(repository: string | null, current: () => Machines): Routes {
  let drawn: { machines: Machines | null; views: Map<string, MachineView> } = { machines: null, views: new Map() };
  async function read(name: string): Promise<MachineView> {
    const machines = current();
    if (drawn.machines !== machines) drawn = { machines, views: new Map() };
    const { views } = drawn;
    const view = views.get(name) ?? (await machineView(machines, name));
    views.set(name, view);
    return view;
  }
  return {
    site: () => ({ read: (): SiteView => ({ repository }) }),
    machine: (asked) => ({ read: () => read(asked('name')) }),
  };
}
