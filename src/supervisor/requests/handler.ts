import type { Kind } from '../../../machines/messages.js';
import type { Runtime } from '../../effects/runtime.js';
import { Refusal } from '../../system/errors.js';
import type { Actor } from '../engine.js';
import type { RequestName, Requests } from './types.js';

/**
 * A handler first finds out what it needs, and may wait for that. It then returns the part that changes state,
 * which runs in one turn and so is saved whole or not at all.
 */
export type Handler<Name extends RequestName> = (
  runtime: Runtime,
  body: Requests[Name][0],
) => Promise<() => Requests[Name][1]> | (() => Requests[Name][1]);

export function existing<K extends Kind>({ engine }: Runtime, kind: K, id: string): Actor<K> {
  const actor = engine.find(kind, id);
  if (!actor)
    throw new Refusal(`${kind}_not_found`, `There is no ${kind} ${id}.`, `List them with \`signalbox ${kind} list\`.`);
  return actor;
}
