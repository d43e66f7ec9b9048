import type { Hint } from '../../machines/schemas.js';
import type { CoderEnding, Work } from '../../machines/task/context.js';
import type { FrozenTask } from '../store/frozen.js';
import type { Resources } from './resources.js';

/** A task at one attempt. Like every request and result here, it is plain JSON. */
export interface Assignment {
  taskId: string;
  task: FrozenTask;
  attempt: number;
  /** The target's commit that the work builds on. */
  start: string;
  work: Work | null;
  /** The work itself may have broken `prepare`, and the coder is to mend it. */
  mayBeUnprepared: boolean;
}

export interface Coded {
  ending: CoderEnding;
  /** The coder's last message, redacted. */
  said: string;
  /** The text of the receipt that it handed in. */
  receipt: string | null;
}

export interface Captured {
  /** One commit on `start`; null when it would change nothing. */
  commit: Omit<Work, 'branch'> | null;
  hookRejection: string | null;
}

export interface CheckRequest {
  /** Unique within the effect. */
  name: string;
  commit: string;
  hints: Exclude<Hint, { kind: 'manual' }>[];
  /** Extra variables for the commands. */
  env?: Record<string, string>;
}

export interface CheckResult {
  passed: boolean;
  output: string;
  /** Null for a hint that is no command, and for a command that timed out. */
  code: number | null;
  timedOut: boolean;
}

export interface Checked {
  results: CheckResult[];
  /** Another check ran at the same time, and may have shared a port or a database with this one. */
  shared: boolean;
}

/** The heavy effects, wherever they run. Each may be called again for the same scope, and then carries on. */
export interface Executor {
  /** Gets a worktree ready, so that a broken set-up is found before anyone is paid. */
  prepare(resources: Resources, assignment: Assignment): Promise<void>;
  code(resources: Resources, assignment: Assignment, prompt: string, onSilence: (ms: number) => void): Promise<Coded>;
  /** Null when no coder has been at work. */
  capture(resources: Resources, assignment: Assignment, runHook: boolean): Promise<Captured | null>;
  /** Runs the hints in order in a clean worktree of the commit. */
  check: (resources: Resources, request: CheckRequest, alone: boolean) => Promise<Checked>;
}
