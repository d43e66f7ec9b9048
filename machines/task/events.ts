import type { Asker, CriterionResult, DeliveryMode, Usage, ValidatorResult } from '../schemas.js';
import type { TrainNews } from '../train/context.js';
import type {
  Checkpoint,
  CoderEnding,
  Diagnosis,
  Judgement,
  Proposal,
  SavedWork,
  TaskVersion,
  WorkSource,
} from './parts.js';

export interface Rerun {
  jobId: string;
  version: TaskVersion;
  by: Asker;
}

export type TaskEvent = { at: number } & (
  | { type: 'archived' }
  | { type: 'slot.granted' }
  | {
      type: 'prepared';
      start: string;
      work: SavedWork | null;
      conflicts: string[];
      source: WorkSource;
      hookRejection?: string;
    }
  | { type: 'preflighted'; criteria: CriterionResult[] }
  | { type: 'spec.judged'; results: ValidatorResult[] }
  | { type: 'coded'; ending: CoderEnding; checkpoint: Checkpoint | null; receiptRefusal?: string }
  | { type: 'offered'; worktree: string }
  | { type: 'claim'; key: string; worker: string | null; leaseMs: number }
  | { type: 'hand_in'; key: string; checkpoint: Checkpoint }
  | { type: 'revoke' }
  | { type: 'learned' }
  | { type: 'captured'; work: SavedWork | null; hookRejection: string | null; changedFiles: string[] }
  | { type: 'judged'; judgement: Judgement }
  | { type: 'diagnosed'; diagnosis: Diagnosis | null }
  | { type: 'limited'; until: number }
  | { type: 'woke' }
  | { type: 'published'; url: string | null }
  | TrainNews
  /** The integration branch that holds this task has reached the base, as `commit` if it was replayed. */
  | { type: 'integrated'; commit?: string }
  /** Its plan has found that `branch` no longer holds the work that landed there. */
  | { type: 'removed'; branch: string; work: SavedWork | null }
  /** It was deleted from its plan after it had passed. */
  | { type: 'dropped' }
  | { type: 'worktree.kept'; path: string | null; work: SavedWork | null }
  | { type: 'spent'; usage: Usage }
  | { type: 'noted'; note: string }
  | { type: 'cancel' }
  | { type: 'abandon' }
  /** `delivery` is set when the request names one. */
  | ({ type: 'retry'; freshStart: boolean; force: boolean; specReplaced: boolean; delivery?: DeliveryMode } & Rerun)
  /** The task's plan runs it again, edited or not. */
  | ({ type: 'reopen' } & Rerun)
  | ({ type: 'land' } & Rerun)
  | { type: 'propose'; proposal: Proposal }
  | { type: 'authorize'; decision: 'proceed' | 'halt'; jobId: string }
);

export type EventOf<Type extends TaskEvent['type']> = Extract<TaskEvent, { type: Type }>;
