// The records that a task's context is made of.

import * as z from 'zod/mini';
import {
  blockerSchema,
  criterionResultSchema,
  deliveryModeSchema,
  faultSchema,
  flag,
  haltReasonSchema,
  maybeText,
  number,
  policySchema,
  text,
  texts,
  validatorResultsSchema,
} from '../schemas.js';

/** What routing needs to know of a frozen task. The full text and protocol are in the blob. */
export const taskVersionSchema = z.object({
  blob: text,
  title: text,
  base: text,
  /** The base, or a plan's integration branch. */
  target: text,
  delivery: deliveryModeSchema,
  isolated: flag,
  policy: policySchema,
  limits: z.object({ attempts: number, reworks: number, retries: number }),
  criteria: z.array(z.object({ id: text, text, kind: z.enum(['automated', 'judged', 'manual']), manual: flag })),
  hasSpecValidators: flag,
  hasJudge: flag,
  /** No coder is launched: a worker claims each attempt. */
  external: flag,
  digests: z.object({
    /** The description with its guidance. */
    instructions: text,
    /** The instructions with the criteria. */
    spec: text,
    /** All that judges the work. */
    rules: text,
    /** What the train needs to be equal within a batch. */
    train: text,
  }),
  /** A digest for each gate and validator, by id. */
  gates: z.record(text, text),
});

/** One commit on top of `start`, at the tip of `branch`. */
export const savedWorkSchema = z.object({ branch: text, start: text, commit: text, tree: text });

/** Who last changed the work. Once someone has merged it into the target, the train only confirms that. */
export const workSourceSchema = z.enum(['coder', 'fixed_by_hand', 'merged_by_hand']);

/** Why a person must look at work that passed, before it may reach the base. */
export const reviewSchema = z.discriminatedUnion('reason', [
  z.object({ reason: z.literal('unchecked') }),
  z.object({ reason: z.literal('manual_criteria'), id: text, text }),
]);

/** What a worker said of its attempt, with the commit and files as git has them. It is evidence, and sets no status. */
export const checkpointSchema = z.object({
  blockers: z.array(blockerSchema),
  failed_criteria: texts,
  /** What it saw, apart from what it makes of that. */
  observations: texts,
  inference: z.nullable(z.object({ cause: text, confidence: z.nullable(z.enum(['low', 'medium', 'high'])) })),
  next_step: maybeText,
  commit: maybeText,
  changed_files: texts,
});

/** One lease of an outside worker. */
export const executionSchema = z.object({
  /** The digest of its capability. */
  key: text,
  worker: maybeText,
  attempt: number,
  worktree: text,
  expiresAt: number,
  ended: z.nullable(z.enum(['handed_in', 'expired', 'revoked'])),
});

/** Two attempts that failed alike, as a lesson needs to know them. */
export const stallSchema = z.object({
  signature: text,
  failure: text,
  tree: text,
  /** The frozen version that stalled. */
  blob: text,
  /** A diagnosis's guidance for the coder. */
  advice: maybeText,
});

export const coderEndingSchema = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('finished') }),
  // It crashed or ran out of time: the attempt is spent, and the next one continues its work.
  z.object({ kind: z.literal('unfinished'), reason: haltReasonSchema, detail: text }),
  // Its process vanished, as in a reboot, or it was stopped.
  z.object({ kind: z.literal('lost') }),
  z.object({ kind: z.literal('usage_limit'), until: number }),
  z.object({ kind: z.literal('fault'), fault: faultSchema }),
]);

/** The facts about one commit. The chart's `resolving` states say what follows from them. */
export const judgementSchema = z.object({
  tree: text,
  changed: flag,
  /** Whether any criterion, test or validator looked at the work. */
  checked: flag,
  criteria: z.array(criterionResultSchema),
  gates: validatorResultsSchema,
  validators: validatorResultsSchema,
  /** How `test` fares on the start commit, when it is red on the work. */
  base: z.nullable(z.enum(['fails_alike', 'times_out'])),
  /** Equal for two failures that differ only in timings and paths. */
  signature: text,
  /** The full `test` and the criteria ran on this tree, so the train need not run them on it again. */
  coversTrain: flag,
});

export const diagnosisSchema = z.object({ cause: z.enum(['code', 'hint', 'spec']), explanation: text, guidance: text });

export const proposalSchema = z.object({
  validator_id: text,
  decision: z.enum(['proceed', 'halt']),
  justification: text,
});

export type TaskVersion = z.infer<typeof taskVersionSchema>;
export type SavedWork = z.infer<typeof savedWorkSchema>;
export type WorkSource = z.infer<typeof workSourceSchema>;
export type Review = z.infer<typeof reviewSchema>;
export type Checkpoint = z.infer<typeof checkpointSchema>;
export type Execution = z.infer<typeof executionSchema>;
export type Stall = z.infer<typeof stallSchema>;
export type CoderEnding = z.infer<typeof coderEndingSchema>;
export type Judgement = z.infer<typeof judgementSchema>;
export type Diagnosis = z.infer<typeof diagnosisSchema>;
export type Proposal = z.infer<typeof proposalSchema>;
