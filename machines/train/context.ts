import type { Fault } from '../schemas.js';

/** Work that waits to land on a target. */
export interface Member {
  /** Who is told the outcome. A task becomes one commit; a plan's branch is merged with its history. */
  kind: 'task' | 'plan';
  id: string;
  jobId: string;
  commit: string;
  /** The commit that a task's work stands on. */
  start: string | null;
  branch: string | null;
  base: string;
  /** The frozen task or plan that names the gates. */
  blob: string;
  /** Members share a batch only if this is equal. */
  rules: string;
  /** A tree that has already passed this member's gates. */
  passedTree: string | null;
}

export interface Landing {
  branch: string;
  commit: string;
  /** The target already had this content, so no commit was made. */
  empty: boolean;
  onBase: boolean;
}

/** Why work did not land. */
export interface Bounce {
  outcome: 'merge_conflict_escalated' | 'gate_failed' | 'checkout_dirty' | 'delivery_failed';
  detail: string;
  files: string[];
}

/** What became of one member when the batch was stacked on the tip. */
export type Placement = { id: string } & (
  | { as: 'stacked' | 'empty' | 'already_merged'; commit: string }
  | { as: 'conflict'; files: string[] }
  /** It conflicts only with members ahead of it, which may yet fail. */
  | { as: 'deferred' }
);

export interface Candidate {
  tip: string;
  commit: string;
  tree: string;
  placements: Placement[];
}

export interface TrainContext {
  target: string;
  waiting: Member[];
  /** Halves of red batches, tried before anything that waits. */
  suspects: Member[][];
  batch: Member[];
  candidate: Candidate | null;
  setback: { bounce: Bounce } | { fault: Fault } | null;
  /** Members that were cancelled when it was too late to take them out of the batch. */
  leaving: string[];
  restarts: number;
}

export type TrainEvent = { at: number } & (
  | { type: 'board'; member: Member }
  | { type: 'withdraw'; id: string }
  | { type: 'assembled'; candidate: Candidate }
  | { type: 'passed' }
  | { type: 'refused'; bounce: Bounce }
  | { type: 'moved' }
  | { type: 'landed' }
  | { type: 'fault'; fault: Fault }
);

export function newTrain(target: string): TrainContext {
  return { target, waiting: [], suspects: [], batch: [], candidate: null, setback: null, leaving: [], restarts: 0 };
}
