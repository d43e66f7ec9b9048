import type { AnyStateMachine } from 'xstate';
import { messageOf, Refusal } from '../system/errors.js';
import { machineRoutes } from './machine-routes.js';
import { serveViews, type Site } from './server.js';

/** Serves the Machines view alone. `current` gives the machines as they are now, or why they do not load. */
export function serveInspector(current: () => Record<string, AnyStateMachine> | Error): Promise<Site> {
  return serveViews(
    machineRoutes(null, () => {
      const machines = current();
      if (!(machines instanceof Error)) return machines;
      throw new Refusal('broken_machine', 'The machines do not load.', messageOf(machines));
    }),
  );
}
