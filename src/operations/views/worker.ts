import * as z from 'zod';
import { maybeText, nextSchema, text } from './parts.js';

export const executionSchema = z.object({
  task_id: text,
  job_id: text,
  attempt: z.number(),
  version: z.number(),
  worktree: text,
  expires_at: text,
  criteria: z.array(z.object({ id: text, text })),
  prompt: text,
  prompt_file: text,
});

export const claimSchema = executionSchema.extend({ capability: text });

export const handedInSchema = z.object({
  status: z.literal('received').describe('The gates decide the outcome, not the receipt.'),
  task_id: maybeText,
  job_id: maybeText,
  ignored: z.array(text).describe('Parts of the receipt that are unknown or malformed.'),
  next: nextSchema,
});

export type ExecutionView = z.infer<typeof executionSchema>;
export type ClaimView = z.infer<typeof claimSchema>;
export type HandedInView = z.infer<typeof handedInSchema>;
