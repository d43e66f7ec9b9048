import * as z from 'zod';
import { maybeText, nextSchema, text } from './parts.js';

const failedHint = z.object({
  name: text.describe("The task's name in the plan."),
  task_id: text,
  criterion_id: text,
  criterion: text,
  hint: text,
});

const correction = failedHint.extend({
  proposed: text,
  by: z.enum(['git', 'judge']),
  evidence: text,
  applied: z.boolean(),
});

export const healSchema = z.object({
  plan_name: text,
  path: text,
  proposals: z.array(correction),
  unhealed: z.array(failedHint.extend({ reason: text })),
  proposed_file: maybeText,
  next: nextSchema,
});

export type FailedHint = z.infer<typeof failedHint>;
export type Correction = z.infer<typeof correction>;
export type HealView = z.infer<typeof healSchema>;
