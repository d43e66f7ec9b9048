import type { Origin } from '../../machines/job/context.js';
import type { Env } from '../system/home.js';

/** Who makes a request, and through what. */
export interface Sender extends Pick<Origin, 'by' | 'via'> {
  /** An MCP connection's own id. Otherwise `SIGNALBOX_SESSION`, or the day. */
  session?: string;
  env: Env;
  /** `asked` is the request as the client made it. */
  idempotency?: { key: string; asked: unknown };
}

export function sessionOf({ session, env }: Pick<Sender, 'session' | 'env'>): string {
  return (session ?? (env.SIGNALBOX_SESSION || new Date().toLocaleDateString('sv'))).slice(0, 64);
}

/** Whoever types a command counts as a person. */
export const commandLineUser = (env: Env): Sender => ({ by: 'person', via: 'cli', env });
