import type { Events, Kind, Untimed } from '../../machines/messages.js';
import type { Usage } from '../../machines/schemas.js';
import type { Contexts } from '../../machines/step.js';
import type { FrozenPlan } from '../store/blobs.js';
import type { Document } from '../store/documents.js';
import type { Store } from '../store/store.js';
import type { Env } from '../system/home.js';
import type { Slots } from '../system/slots.js';
import type { Resources } from '../work/resources.js';
import type { Pool } from '../work/worktree/pool.js';
import type { Logins } from './logins.js';

/** The machines, as an effect may use them. The supervisor's engine is behind it. */
export interface Machines {
  store: Store;
  /** Null when there is no such record. */
  find<K extends Kind>(kind: K, id: string): { document: Document<K> } | null;
  context<K extends Kind>(kind: K, id: string): Contexts[K];
  /** Returns false, and changes nothing, when the machine's state does not accept the event. */
  send<K extends Kind>(kind: K, id: string, event: Untimed<Events[K]>): boolean;
}

/** The parts of the supervisor that effects may use. */
export interface EffectRuntime {
  commonDir: string;
  stateDir: string;
  engine: Machines;
  pool: Pool;
  coders: Slots;
  checks: Slots;
  logins: Logins;
  /** The whole environment of each job's submitter, secrets included. It is never written down. */
  environments: Map<string, Env>;
  /** How a child that outlives this supervisor starts the next. */
  wake: Resources['wake'];
  /** Starts a queue's plan under the queue's job, and tells the queue. */
  startQueuedPlan: (queue: string, plan: FrozenPlan) => void;
}

/** One run of the effect of one state. */
export interface EffectRun<K extends Kind> {
  runtime: EffectRuntime;
  id: string;
  state: string;
  context: Contexts[K];
  /** The folder of this run. It is the same when the effect starts again after a crash. */
  dir: string;
  signal: AbortSignal;
  /** Saved together with the effect's result, so that an effect that restarts after a crash counts no call twice. */
  usage: Usage[];
  /** Called once the result is on disk. They are skipped if the machine has left the state by then. */
  afterwards: (() => void)[];
}

/** Does the work of a state, and answers with the event to send to its machine, or null for none. */
export type Effect<K extends Kind> = (run: EffectRun<K>) => Promise<Untimed<Events[K]> | null>;
