import type { Account } from '../../../machines/plan/context.js';
import type { QueuePlace } from '../../../machines/queue/context.js';
import type { DeliveryMode, Halt, Phase, Usage, ValidatorResult } from '../../../machines/schemas.js';
import type { Proposal } from '../../../machines/task/parts.js';
import type { FrozenPlan, FrozenTask, Setup } from '../../store/blobs.js';
import type { Caller } from '../../submission/caller.js';
import type { SignedDecision } from '../../submission/signing/decisions.js';
import type { Remedy } from '../../work/judge/heal.js';

/** A plan of 10 MB, parsed and escaped, stays well below this. */
export const MAX_REQUEST_MEGABYTES = 64;

export interface Accepted {
  jobId: string;
}

/** What was found with no coder. Without a halt, it passed. */
export interface Validation {
  results: ValidatorResult[];
  checked: boolean;
  halt: Halt | null;
  usage: Usage[];
}

/** What commands and tools can ask of the supervisor, and what comes back. */
export interface Requests {
  run_task: [{ caller: Caller; task: FrozenTask }, Accepted];
  retry: [
    {
      caller: Caller;
      taskId: string;
      task: FrozenTask;
      specReplaced: boolean;
      freshStart: boolean;
      force: boolean;
      delivery?: DeliveryMode;
    },
    Accepted,
  ];
  land_task: [{ caller: Caller; taskId: string; task: FrozenTask }, Accepted];
  /** `isNew` says that no plan had run under this name when the caller chose it. */
  run_plan: [{ caller: Caller; plan: FrozenPlan; reset: boolean; isNew?: boolean }, Accepted];
  land_plan: [{ caller: Caller; plan: FrozenPlan }, Accepted];
  queue_create: [{ queue: string }, null];
  queue_add: [{ queue: string; plan: string; path: string; place: QueuePlace }, null];
  /** Without `to`, the plan stays in its queue. */
  queue_move: [{ plan: string; to?: string; place: QueuePlace }, { queue: string }];
  queue_remove: [{ plan: string }, { queue: string }];
  queue_run: [{ caller: Caller; queue: string; setup: Setup; nonBlocking: boolean; parallel: number }, Accepted];
  /** The job is null when the decision resumes nothing. */
  authorize: [{ caller: Caller; decision: SignedDecision }, { jobId: string | null }];
  /** Null while the validators are at work: ask again. Its answer is not stored. */
  validate: [{ submitter: Caller; task: FrozenTask; phase: Phase }, Validation | null];
  propose: [{ taskId: string; proposal: Proposal }, null];
  cancel: [{ jobId: string }, null];
  abandon: [{ taskId: string }, null];
  /** Without a capability, `upcoming` says whether a task may be offered soon. */
  claim: [
    { taskId: string | null; worker: string | null; key: string },
    { capability: string | null; upcoming: boolean },
  ];
  hand_in: [{ capability: string; key: string; receipt: string }, { taskId: string; jobId: string; ignored: string[] }];
  /** Null while the judge is at work: ask again. */
  heal: [{ submitter: Caller; setup: Setup; taskId: string; criterion: string; hint: string }, Remedy | null];
  revoke: [{ taskId: string }, null];
  delete_lessons: [{ ids: string[] | 'all' }, null];
  record_account: [{ plan: string; account: Omit<Account, 'at'> }, null];
  prune: [Record<string, never>, { worktrees: string[]; refs: string[] }];
}

export type RequestName = keyof Requests;

export type Reply<Name extends RequestName = RequestName> =
  | { result: Requests[Name][1] }
  | { refusal: { code: string; message: string; hint: string; about: { task?: string; plan?: string } } };
