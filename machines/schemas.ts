/** The words that all machines share. Types with snake_case fields are shown to users as they are. */

export const HALT_TYPES = ['blocker', 'escalate', 'validator_error', 'environment_error', 'internal_error'] as const;
export const JOB_STATUSES = ['queued', 'running', 'completed', 'failed', 'cancelled', 'unmerged'] as const;
export const TASK_STATUSES = ['pending', 'in_progress', 'completed', 'blocked', 'errored', 'unmerged'] as const;
export const DELIVERIES = ['branch', 'merge', 'push', 'pull_request'] as const;
export const POLICIES = ['unanimous', 'majority', 'quorum', 'any'] as const;
export const MOVERS = ['coordinator', 'operator', 'owner', 'dependency'] as const;

export type HaltType = (typeof HALT_TYPES)[number];
export type FaultType = Exclude<HaltType, 'blocker' | 'escalate'>;
export type JobStatus = (typeof JOB_STATUSES)[number];
export type TaskStatus = (typeof TASK_STATUSES)[number];
export type DeliveryMode = (typeof DELIVERIES)[number];
export type Policy = (typeof POLICIES)[number];
export type Phase = 'pre' | 'post';

/** One check of a criterion. `source` is the text as typed, without its brackets. */
export type Hint = { source: string } & (
  | { kind: 'shell'; command: string; timeoutMs: number | null }
  | { kind: 'file-exists' | 'file-absent'; path: string }
  | { kind: 'grep' | 'no-grep'; pattern: string; path: string }
  | { kind: 'http'; method: string; url: string; status: number; contains: string | null }
  | { kind: 'manual' }
);

/** All hints must hold. A criterion with no hint is judged by a model. */
export interface Criterion {
  id: string;
  text: string;
  hints: Hint[];
}

export interface CriterionResult {
  id: string;
  /** Null when nothing automated decided it. */
  passed: boolean | null;
  /** The hints that did not hold, each with the end of its output. */
  failures: { hint: string; output: string }[];
}

/** What a gate, guard or validator said. `error` means that it gave no verdict. */
export interface ValidatorResult {
  validator_id: string;
  severity: 'pass' | 'warn' | 'blocker' | 'error';
  justification: string;
}

export interface Blocker {
  what: string;
  who_moves: (typeof MOVERS)[number];
  needed: string;
}

export interface Halt {
  halt_type: HaltType;
  final_decision: 'halt' | 'escalate';
  phase: Phase;
  reason: string;
  hint: string;
  validator_results: ValidatorResult[];
  blockers?: Blocker[];
  /** Where a worker that stopped the task left off. The commit and the files are as git has them. */
  checkpoint?: { commit: string | null; changed_files: string[]; next_step: string | null };
  stack?: string;
}

/** Something went wrong that says nothing about the work. */
export interface Fault {
  type: FaultType;
  reason: string;
  hint: string;
  stack?: string;
}

/** One model call or agent run. What is unknown is null. */
export interface Usage {
  role: 'coder' | 'judge' | 'diagnosis' | 'heal';
  provider: string | null;
  model: string | null;
  served_model: string | null;
  input_tokens: number | null;
  output_tokens: number | null;
  cache_read_tokens: number | null;
  cache_write_tokens: number | null;
  duration_ms: number | null;
  outcome: string;
  cost: number | null;
  cost_source: 'reported' | 'estimate' | null;
}
