import type { Ticket } from './messages.js';

/** What a worker's activity does. It answers with the commit that holds its report. */
export interface Activities {
  perform: (ticket: Ticket) => Promise<string>;
}

export const WORKFLOW = 'signalboxStep';
export const MOST_TRIES = 10;

/** Checks have a queue of their own, so that none waits behind a coder. */
export const queueOf = (taskQueue: string, kind: 'code' | 'check'): string =>
  kind === 'code' ? taskQueue : `${taskQueue}-checks`;
