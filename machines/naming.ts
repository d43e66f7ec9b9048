// Turns pure rules into the named guards and actions that a chart is written in.

import { assertEvent, enqueueActions, type ActionFunction, type EventObject, type MachineContext } from 'xstate';
import type { Message } from './messages.js';

/** What a rule gives: how the context changes, and what other machines are told. */
export interface Update<Changes> {
  set?: Changes;
  say?: Message[];
}

type Guard<Context, Event, Params> = (args: { context: Context; event: Event }, params: Params) => boolean;
type Action<
  Context extends MachineContext,
  Event extends EventObject,
  Params extends string | undefined,
> = ActionFunction<Context, Event, Event, Params, never, never, never, never, Message>;

interface Naming<Context extends MachineContext, Event extends EventObject, Changes> {
  /** A guard. `meaning` says when it holds, with `{}` for its parameter, and is shown beside the chart. */
  when: <Params = undefined>(
    meaning: string,
    holds: (context: Context, event: Event, params: Params) => boolean,
  ) => Guard<Context, Event, Params>;
  /** An action that any event may set off. */
  act: <Params extends string | undefined = undefined>(
    rule: (context: Context, event: Event, params: Params) => Update<Changes>,
  ) => Action<Context, Event, Params>;
  /** An action that reads an event of these types. */
  take: <Type extends Event['type'], Params extends string | undefined = undefined>(
    types: Type | Type[],
    rule: (context: Context, event: Extract<Event, { type: Type }>, params: Params) => Update<Changes>,
  ) => Action<Context, Event, Params>;
}

/** `merge` gives the fields of the context that a rule's changes replace. */
export function namingFor<Context extends MachineContext, Event extends EventObject, Changes = Partial<Context>>(
  merge: (context: Context, changes: Changes) => Partial<Context> = (_, changes) => changes as Partial<Context>,
): Naming<Context, Event, Changes> {
  const act: Naming<Context, Event, Changes>['act'] = (rule) =>
    enqueueActions<Context, Event, Parameters<typeof rule>[2], Event, never, never, never, never, Message>(
      ({ context, event, enqueue }, params) => {
        const { set, say = [] } = rule(context, event, params);
        if (set) enqueue.assign(() => merge(context, set));
        for (const message of say) enqueue.emit(message);
      },
    );
  return {
    when: (meaning, holds) => {
      const guard: Guard<Context, Event, Parameters<typeof holds>[2]> = ({ context, event }, params) =>
        holds(context, event, params);
      return Object.assign(guard, { meaning });
    },
    act,
    take: (types, rule) =>
      act((context, event, params) => {
        assertEvent(event, types as never);
        return rule(context, event as never, params);
      }),
  };
}
