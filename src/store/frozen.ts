import type { Criterion } from '../../machines/schemas.js';
import type { Checkpoint, Judgement, Work } from '../../machines/task/context.js';
import type { Protocol } from '../config/protocol.js';
import type { Plan } from '../plans/plan.js';

/** What a submission fixes besides the task itself. */
export interface Setup {
  /** With the mode and the command line's overrides applied. */
  protocol: Protocol;
  /** What the command line asked for, which a retry asks for again. */
  options: SetupOptions;
  root: string;
  home: string;
  base: string;
  executables: { coder: string | null; judge: string | null };
  /** The user's own key for decisions, if they name one. */
  signingKey: string | null;
  hooksFolder: string;
  preCommitHook: string | null;
  signCommits: boolean;
}

export interface SetupOptions {
  mode?: string;
  delivery?: Protocol['delivery'];
  model?: string;
}

/** One numbered version of a task. */
export interface FrozenTask {
  title: string;
  spec: string;
  guidance: string[];
  criteria: Criterion[];
  module: string | null;
  frozen: string[];
  skills: string[];
  effort: string | null;
  maxAttempts: number | null;
  agentTimeoutMs: number | null;
  isolated: boolean;
  /** `file` is relative to the checkout, and null for a plan outside it. */
  plan: { name: string; task: string; blob: string; file: string | null; target: string } | null;
  setup: Setup;
}

export interface FrozenPlan {
  name: string;
  path: string;
  plan: Plan;
  setup: Setup;
}

/** An attempt's `result.json`. Parts are added as they become known. */
export interface AttemptResult {
  ending?: string;
  said?: string;
  receipt?: Checkpoint | null;
  work?: Work | null;
  judgement?: Judgement;
}
