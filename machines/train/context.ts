import * as z from 'zod/mini';
import { faultSchema, flag, maybeText, number, text, texts, type Fault } from '../schemas.js';

/** Work that waits to land on a target. */
export const memberSchema = z.object({
  /** Who is told the outcome. A task becomes one commit; a plan's branch is merged, unless `replay` is set. */
  kind: z.enum(['task', 'plan']),
  id: text,
  jobId: text,
  commit: text,
  /** The commit that a task's work stands on. */
  start: maybeText,
  branch: maybeText,
  base: text,
  /** The frozen task or plan that names the gates. */
  blob: text,
  /** Members share a batch only if this is equal. */
  rules: text,
  /** A tree that has already passed this member's gates. */
  passedTree: maybeText,
  /**
   * `land`: the tasks' commits up to `commit` are replayed on the target. `rebuild`: those of the target are replayed
   * on `commit`, and the result replaces the target.
   */
  replay: z.optional(z.enum(['land', 'rebuild'])),
});

/** By task, the commit that a replay made of its work. */
const replayedSchema = z.optional(z.record(text, text));

export const landingSchema = z.object({
  branch: text,
  commit: text,
  /** The target already had this content, so no commit was made. */
  empty: flag,
  onBase: flag,
  replayed: replayedSchema,
});

/** Why work did not land. */
export const bounceSchema = z.object({
  outcome: z.enum(['merge_conflict_escalated', 'gate_failed', 'checkout_dirty', 'delivery_failed']),
  detail: text,
  files: texts,
});

/** What became of one member when the batch was stacked on the tip. */
const placementSchema = z.discriminatedUnion('as', [
  z.object({ id: text, as: z.enum(['stacked', 'empty', 'already_merged']), commit: text, replayed: replayedSchema }),
  z.object({ id: text, as: z.literal('conflict'), files: texts }),
  // It conflicts only with members ahead of it, which may yet fail.
  z.object({ id: text, as: z.literal('deferred') }),
]);

const candidateSchema = z.object({ tip: text, commit: text, tree: text, placements: z.array(placementSchema) });
const members = z.array(memberSchema);

export const trainContextSchema = z.object({
  target: text,
  waiting: members,
  /** Halves of red batches, tried before anything that waits. */
  suspects: z.array(members),
  batch: members,
  candidate: z.nullable(candidateSchema),
  setback: z.nullable(z.union([z.object({ bounce: bounceSchema }), z.object({ fault: faultSchema })])),
  /** Members that were cancelled when it was too late to take them out of the batch. */
  leaving: texts,
  restarts: number,
});

export type Member = z.infer<typeof memberSchema>;
export type Landing = z.infer<typeof landingSchema>;
export type Bounce = z.infer<typeof bounceSchema>;
export type Placement = z.infer<typeof placementSchema>;
export type Candidate = z.infer<typeof candidateSchema>;
export type TrainContext = z.infer<typeof trainContextSchema>;

/** What a train tells its members. Tasks and plans both accept these. */
export type TrainNews =
  | { type: 'landed'; landing: Landing }
  | { type: 'bounced'; bounce: Bounce }
  | { type: 'fault'; fault: Fault }
  | { type: 'withdrawn' };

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
