import type {
  Blocker,
  CriterionResult,
  DeliveryMode,
  Fault,
  Halt,
  Policy,
  Usage,
  ValidatorResult,
} from '../schemas.js';
import type { Bounce, Landing } from '../train/context.js';

/** What routing needs to know of a frozen task. The full text and protocol are in the blob. */
export interface TaskVersion {
  blob: string;
  title: string;
  base: string;
  /** The base, or a plan's integration branch. */
  target: string;
  delivery: DeliveryMode;
  isolated: boolean;
  policy: Policy;
  limits: { attempts: number; reworks: number; retries: number };
  criteria: { id: string; text: string; kind: 'automated' | 'judged' | 'manual'; manual: boolean }[];
  hasSpecValidators: boolean;
  hasJudge: boolean;
  /** No coder is launched: a worker claims each attempt. */
  external: boolean;
  digests: {
    /** The description with its guidance. */
    instructions: string;
    /** The instructions with the criteria. */
    spec: string;
    /** All that judges the work. */
    rules: string;
    /** What the train needs to be equal within a batch. */
    train: string;
  };
  /** A digest for each gate and validator, by id. */
  gates: Record<string, string>;
}

/** One commit on top of `start`, at the tip of `branch`. */
export interface Work {
  branch: string;
  start: string;
  commit: string;
  tree: string;
}

/** What a worker said of its attempt, with the commit and files as git has them. Evidence, never status. */
export interface Checkpoint {
  blockers: Blocker[];
  failed_criteria: string[];
  /** What it saw, apart from what it makes of that. */
  observations: string[];
  inference: { cause: string; confidence: 'low' | 'medium' | 'high' | null } | null;
  next_step: string | null;
  commit: string | null;
  changed_files: string[];
}

/** One lease of an outside worker. */
export interface Execution {
  /** The digest of its capability. */
  key: string;
  worker: string | null;
  attempt: number;
  worktree: string;
  expiresAt: number;
  ended: 'handed_in' | 'expired' | 'revoked' | null;
}

/** Two attempts that failed alike, as a lesson needs to know them. */
export interface Stall {
  signature: string;
  failure: string;
  tree: string;
  /** The frozen version that stalled. */
  blob: string;
  /** A diagnosis's guidance for the coder. */
  advice: string | null;
}

export type CoderEnding =
  | { kind: 'finished' }
  /** It crashed or ran out of time: the attempt is spent, and the next one continues its work. */
  | { kind: 'unfinished'; reason: string; detail: string }
  /** Its process vanished, as in a reboot. */
  | { kind: 'lost' }
  | { kind: 'usage_limit'; until: number }
  | { kind: 'fault'; fault: Fault };

/** The facts about one commit. `rules/resolution.ts` says what follows from them. */
export interface Judgement {
  tree: string;
  changed: boolean;
  /** Whether any criterion, test or validator looked at the work. */
  checked: boolean;
  criteria: CriterionResult[];
  gates: ValidatorResult[];
  validators: ValidatorResult[];
  /** How `test` fares on the start commit, when it is red on the work. */
  base: 'fails_alike' | 'times_out' | null;
  /** Equal for two failures that differ only in timings and paths. */
  signature: string;
  /** The full `test` and the criteria ran on this tree, so the train need not run them on it again. */
  coversTrain: boolean;
}

export interface Diagnosis {
  cause: 'code' | 'hint' | 'spec';
  explanation: string;
  guidance: string;
}

export interface Proposal {
  validator_id: string;
  decision: 'proceed' | 'halt';
  justification: string;
}

export interface TaskContext {
  id: string;
  plan: { name: string; task: string; rank: number } | null;
  /** The job of the latest run is last. */
  jobs: string[];
  version: TaskVersion;
  versions: { blob: string; cause: string; at: number }[];

  /** What this run does first with work that exists. */
  intent: 'code' | 'judge' | 'deliver';
  freshStart: boolean;
  /** A person's `land`: no coder may change what they chose to land. */
  landOnly: boolean;
  cancelRequested: boolean;
  /** The target's tip that this run builds on. */
  start: string | null;
  work: Work | null;
  worktree: string | null;
  conflicts: string[];
  fixedByHand: boolean;
  /** Someone has merged the work into the target, which the train then only confirms. */
  mergedByHand: boolean;

  attempts: number;
  /** The count of attempts when fresh ones were last given. */
  attemptsBefore: number;
  reworks: number;
  /** Usage limits and lost coders in a row, which spend no attempt and so need a bound of their own. */
  interruptions: number;
  ending: CoderEnding | null;
  hookRejection: string | null;
  checkpoint: Checkpoint | null;
  /** Whether the checkpoint speaks of the attempt being judged. */
  checkpointIsFresh: boolean;
  /** Why the last attempt's receipt did not count. */
  receiptRefusal: string | null;
  offeredAt: number;
  executions: Execution[];
  waiting: { until: number; resume: 'judgingSpec' | 'coding' | 'judging' } | null;

  preflight: CriterionResult[];
  /** Instruction digests under which a criterion has been red. */
  redUnder: string[];
  /** The spec and rules that the `pre` validators, or a person, have let through. */
  specCleared: string | null;
  judgement: Judgement | null;
  /** The signature of the failure before the latest, among this run's attempts. */
  previousFailure: string | null;
  diagnosis: Diagnosis | null;
  stall: Stall | null;
  /** The last work that passed, and what it passed under. */
  verified: { work: Work; spec: string; rules: string; passedTree: string | null } | null;
  /** Why a person must look before this work may reach the base. */
  pendingReview: string[];
  /** The part of that which is for work that an earlier run put on the plan's branch. Only a signature clears it. */
  owedReview: string[];
  /** The gates and validators whose last word on this task was a blocker. */
  blockedBy: string[];
  /** Gates that blocked this task and were changed before an orchestrator's rerun. */
  changedGates: string[];
  /** The work that a person refused, until a person runs the task again. */
  refusedTree: string | null;
  /** A judgement of the unchanged target that a person accepted, and whether they signed its manual criteria. */
  acceptedAsIs: { tree: string; signature: string; signed: boolean } | null;

  halt: Halt | null;
  /** How many runs in a row ended in the same halt, and when the last one did. */
  streak: { key: string; count: number; at: number } | null;
  proposals: Proposal[];
  bounce: Bounce | null;
  landing: Landing | null;
  url: string | null;

  usage: Usage[];
  /** What was seen on the way and halts nothing, such as the confinement that applied. */
  notes: string[];
}

export interface Rerun {
  jobId: string;
  version: TaskVersion;
  via: 'cli' | 'mcp';
}

export type TaskEvent = { at: number } & (
  | { type: 'slot.granted' }
  | {
      type: 'prepared';
      start: string;
      work: Work | null;
      conflicts: string[];
      fixedByHand: boolean;
      mergedByHand?: boolean;
    }
  | { type: 'preflighted'; criteria: CriterionResult[] }
  | { type: 'spec.judged'; results: ValidatorResult[] }
  | { type: 'coded'; ending: CoderEnding; checkpoint: Checkpoint | null; receiptRefusal?: string }
  | { type: 'offered'; worktree: string }
  | { type: 'claim'; key: string; worker: string | null; leaseMs: number }
  | { type: 'hand_in'; key: string; checkpoint: Checkpoint }
  | { type: 'revoke' }
  | { type: 'learned' }
  | { type: 'captured'; work: Work | null; hookRejection: string | null; changedFiles: string[] }
  | { type: 'judged'; judgement: Judgement }
  | { type: 'diagnosed'; diagnosis: Diagnosis | null }
  | { type: 'limited'; until: number }
  | { type: 'woke' }
  | { type: 'published'; url: string | null }
  | { type: 'landed'; landing: Landing }
  | { type: 'bounced'; bounce: Bounce }
  | { type: 'withdrawn' }
  /** The integration branch that holds this task has reached the base. */
  | { type: 'integrated' }
  | { type: 'worktree.kept'; path: string | null; work: Work | null }
  | { type: 'fault'; fault: Fault }
  | { type: 'spent'; usage: Usage }
  | { type: 'noted'; note: string }
  | { type: 'cancel' }
  | { type: 'abandon' }
  | ({ type: 'retry'; freshStart: boolean; force: boolean; specReplaced: boolean } & Rerun)
  /** The task's plan runs it again, edited or not. */
  | ({ type: 'reopen' } & Rerun)
  | ({ type: 'land' } & Rerun)
  | { type: 'propose'; proposal: Proposal }
  | { type: 'authorize'; decision: 'proceed' | 'halt'; jobId: string }
);

export interface TaskInput {
  id: string;
  jobId: string;
  version: TaskVersion;
  at: number;
  plan?: TaskContext['plan'];
  redUnder?: string[];
}

export function newTask({ id, jobId, version, at, plan = null, redUnder = [] }: TaskInput): TaskContext {
  return {
    id,
    plan,
    jobs: [jobId],
    version,
    versions: [{ blob: version.blob, cause: 'submitted', at }],
    intent: 'code',
    freshStart: false,
    landOnly: false,
    cancelRequested: false,
    start: null,
    work: null,
    worktree: null,
    conflicts: [],
    fixedByHand: false,
    mergedByHand: false,
    attempts: 0,
    attemptsBefore: 0,
    reworks: 0,
    interruptions: 0,
    ending: null,
    hookRejection: null,
    checkpoint: null,
    checkpointIsFresh: false,
    receiptRefusal: null,
    offeredAt: 0,
    executions: [],
    waiting: null,
    preflight: [],
    redUnder,
    specCleared: null,
    judgement: null,
    previousFailure: null,
    diagnosis: null,
    stall: null,
    verified: null,
    pendingReview: [],
    owedReview: [],
    blockedBy: [],
    changedGates: [],
    refusedTree: null,
    acceptedAsIs: null,
    halt: null,
    streak: null,
    proposals: [],
    bounce: null,
    landing: null,
    url: null,
    usage: [],
    notes: [],
  };
}

export function currentJob(context: TaskContext): string {
  return context.jobs.at(-1) ?? '';
}
