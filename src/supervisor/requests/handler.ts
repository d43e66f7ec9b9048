import type { Runtime } from '../runtime.js';
import type { RequestName, Requests } from './types.js';

/**
 * A handler first finds out what it needs, and may wait for that. It then returns the part that changes state,
 * which runs in one turn: it is saved whole, or taken back if it throws.
 */
export type Handler<Name extends RequestName> = (
  runtime: Runtime,
  body: Requests[Name][0],
) => Promise<() => Requests[Name][1]> | (() => Requests[Name][1]);
