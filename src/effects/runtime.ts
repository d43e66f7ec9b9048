import type { Events, Kind, Untimed } from '../../machines/messages.js';
import type { Usage } from '../../machines/schemas.js';
import type { Contexts } from '../../machines/step.js';
import type { Engine } from '../supervisor/engine.js';
import type { Env } from '../system/home.js';
import type { Slots } from '../system/slots.js';
import type { Pool } from '../work/worktree/pool.js';
import type { Logins } from './logins.js';

/** What the supervisor's parts share. */
export interface Runtime {
  commonDir: string;
  stateDir: string;
  engine: Engine;
  pool: Pool;
  coders: Slots;
  checks: Slots;
  logins: Logins;
  /** The whole environment of each job's submitter, secrets included. It is never written down. */
  environments: Map<string, Env>;
}

/** One run of the effect of one state. */
export interface EffectRun<K extends Kind> {
  runtime: Runtime;
  id: string;
  state: string;
  context: Contexts[K];
  /** The effect's key, as a folder. */
  dir: string;
  signal: AbortSignal;
  /** Saved together with the effect's result, so that a second run counts nothing twice. */
  usage: Usage[];
  /** Called once the result is durable, and not at all if it came too late to count. */
  afterwards: (() => void)[];
}

/** Does what a state stands for and answers with an event; one that has nothing to report answers null. */
export type Effect<K extends Kind> = (run: EffectRun<K>) => Promise<Untimed<Events[K]> | null>;
