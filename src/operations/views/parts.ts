import * as z from 'zod';
import { HALT_TYPES, MOVERS } from '../../../machines/schemas.js';

export const text = z.string();
export const maybeText = z.string().nullable();
export const maybeNumber = z.number().nullable();

export const validatorResultSchema = z.object({
  validator_id: text,
  severity: z.enum(['pass', 'warn', 'blocker', 'error']),
  justification: text,
});

export const blockerSchema = z.object({ what: text, who_moves: z.enum(MOVERS), needed: text });

export const haltSchema = z.object({
  halt_type: z.enum(HALT_TYPES),
  final_decision: z.enum(['halt', 'escalate']),
  phase: z.enum(['pre', 'post']),
  reason: text,
  hint: text,
  validator_results: z.array(validatorResultSchema),
  blockers: z.array(blockerSchema).optional(),
  checkpoint: z.object({ commit: maybeText, changed_files: z.array(text), next_step: maybeText }).optional(),
  stack: text.optional(),
});

export const deliverySchema = z.object({
  landed: z.boolean().describe('True only for work on the base branch.'),
  outcome: maybeText,
  branch: maybeText,
  commit: maybeText,
  base: maybeText,
  url: maybeText,
  detail: maybeText.describe('Why it did not land.'),
  pending_review: z.array(text),
});

export const criterionSchema = z.object({
  id: text,
  text,
  passed: z.boolean().nullable(),
  passed_at_preflight: z.boolean().describe('It held before any work, so it proves nothing about this run.'),
  failures: z.array(z.object({ hint: text, output: text })),
});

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
  cost_source: z.enum(['reported', 'estimate']).nullable(),
});

export const costSchema = z.object({
  total_usd: maybeNumber.describe('Null when the cost of any call is unknown.'),
  known_usd: maybeNumber.describe('The sum of the calls with a known cost; null when there is none.'),
  calls: z.number(),
  unpriced_calls: z.number(),
});

export const moveSchema = z.object({
  action: text,
  who: z.enum(['orchestrator', 'person', 'worker', ...MOVERS]),
  why: text,
  command: maybeText,
  tool: maybeText.describe('Null for a move that no MCP tool can make.'),
  arguments: z.record(text, z.unknown()),
});
export const nextSchema = z.array(moveSchema);

export const proposalSchema = z.object({
  validator_id: text,
  decision: z.enum(['proceed', 'halt']),
  justification: text,
});

export const damagedSchema = z.array(z.object({ id: text, message: text, hint: text }));

export const refusalSchema = z.object({ error: z.object({ code: text, message: text, hint: text }), next: nextSchema });

export type Cost = z.infer<typeof costSchema>;
export type Move = z.infer<typeof moveSchema>;
export type Damaged = z.infer<typeof damagedSchema>;
export type RefusalView = z.infer<typeof refusalSchema>;
