// The shapes that several machines share. Those with snake_case fields are shown to users as they are.

import * as z from 'zod/mini';
import { HALT_REASONS } from './halt-reasons.js';

export const HALT_TYPES = ['blocker', 'escalate', 'validator_error', 'environment_error', 'internal_error'] as const;
export const JOB_STATUSES = ['queued', 'running', 'completed', 'failed', 'cancelled', 'unmerged'] as const;
export const TASK_STATUSES = ['pending', 'in_progress', 'completed', 'blocked', 'errored', 'unmerged'] as const;
export const DELIVERIES = ['branch', 'merge', 'push', 'pull_request'] as const;
export const POLICIES = ['unanimous', 'majority', 'quorum', 'any'] as const;
export const MOVERS = ['coordinator', 'operator', 'owner', 'dependency'] as const;

export const text = z.string();
export const number = z.number();
export const flag = z.boolean();
export const texts = z.array(text);
export const maybeText = z.nullable(text);
export const maybeNumber = z.nullable(number);

export const jobStatusSchema = z.enum(JOB_STATUSES);
export const taskStatusSchema = z.enum(TASK_STATUSES);
export const deliveryModeSchema = z.enum(DELIVERIES);
export const policySchema = z.enum(POLICIES);
export const phaseSchema = z.enum(['pre', 'post']);
export const haltTypeSchema = z.enum(HALT_TYPES);
export const haltReasonSchema = z.enum(HALT_REASONS);

/** Who asked, whatever the channel. Only a person may land kept work or change a gate that blocked. */
export const askerSchema = z.enum(['person', 'orchestrator']);

/** One check of a criterion. `source` is the text as typed, without its brackets. */
export const hintSchema = z.discriminatedUnion('kind', [
  z.object({ source: text, kind: z.literal('shell'), command: text, timeoutMs: maybeNumber }),
  z.object({ source: text, kind: z.enum(['file-exists', 'file-absent']), path: text }),
  z.object({ source: text, kind: z.enum(['grep', 'no-grep']), pattern: text, path: text }),
  z.object({ source: text, kind: z.literal('http'), method: text, url: text, status: number, contains: maybeText }),
  z.object({ source: text, kind: z.literal('manual') }),
]);

/** All hints must hold. A criterion with no hint is judged by a model. One marked `once` need hold only when its task lands. */
export const criterionSchema = z.object({ id: text, text, hints: z.array(hintSchema), once: z.optional(flag) });

export const criterionResultSchema = z.object({
  id: text,
  /** Null when nothing automated decided it. */
  passed: z.nullable(flag),
  /** The hints that did not hold, each with the end of its output. */
  failures: z.array(z.object({ hint: text, output: text })),
});

/** What a gate, guard or validator said. `error` means that it gave no verdict. */
export const validatorResultSchema = z.object({
  validator_id: text,
  severity: z.enum(['pass', 'warn', 'blocker', 'error']),
  justification: text,
});
export const validatorResultsSchema = z.array(validatorResultSchema);

export const blockerSchema = z.object({ what: text, who_moves: z.enum(MOVERS), needed: text });

export const haltSchema = z.object({
  halt_type: haltTypeSchema,
  final_decision: z.enum(['halt', 'escalate']),
  phase: phaseSchema,
  reason: haltReasonSchema,
  hint: text,
  validator_results: validatorResultsSchema,
  blockers: z.optional(z.array(blockerSchema)),
  /** Where a worker that stopped the task left off. The commit and the files are as git has them. */
  checkpoint: z.optional(z.object({ commit: maybeText, changed_files: texts, next_step: maybeText })),
  stack: z.optional(text),
});

/** Something went wrong that says nothing about the work. */
export const faultSchema = z.object({
  type: z.enum(['validator_error', 'environment_error', 'internal_error']),
  reason: haltReasonSchema,
  hint: text,
  stack: z.optional(text),
});

/** One model call or agent run. What is unknown is null. */
export const usageSchema = z.object({
  role: z.enum(['coder', 'judge', 'diagnosis', 'heal']),
  provider: maybeText,
  model: maybeText,
  served_model: maybeText,
  input_tokens: maybeNumber,
  output_tokens: maybeNumber,
  cache_read_tokens: maybeNumber,
  cache_write_tokens: maybeNumber,
  duration_ms: maybeNumber,
  outcome: text,
  cost: maybeNumber,
  cost_source: z.nullable(z.enum(['reported', 'estimate'])),
});

/** Where a run's work went. */
export const deliverySchema = z.object({
  landed: flag.check(z.describe('True only for work on the base branch.')),
  outcome: maybeText,
  branch: maybeText,
  commit: maybeText,
  base: maybeText,
  url: maybeText,
  detail: maybeText.check(z.describe('Why it did not land.')),
  pending_review: texts,
});

export type HaltType = z.infer<typeof haltTypeSchema>;
export type JobStatus = z.infer<typeof jobStatusSchema>;
export type TaskStatus = z.infer<typeof taskStatusSchema>;
export type DeliveryMode = z.infer<typeof deliveryModeSchema>;
export type Policy = z.infer<typeof policySchema>;
export type Phase = z.infer<typeof phaseSchema>;
export type Asker = z.infer<typeof askerSchema>;
export type Hint = z.infer<typeof hintSchema>;
export type Criterion = z.infer<typeof criterionSchema>;
export type CriterionResult = z.infer<typeof criterionResultSchema>;
export type ValidatorResult = z.infer<typeof validatorResultSchema>;
export type Blocker = z.infer<typeof blockerSchema>;
export type Halt = z.infer<typeof haltSchema>;
export type Fault = z.infer<typeof faultSchema>;
export type FaultType = Fault['type'];
export type Usage = z.infer<typeof usageSchema>;
export type Delivery = z.infer<typeof deliverySchema>;

export const NO_DELIVERY: Delivery = {
  landed: false,
  outcome: null,
  branch: null,
  commit: null,
  base: null,
  url: null,
  detail: null,
  pending_review: [],
};
