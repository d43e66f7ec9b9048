import * as z from 'zod';
import { criterionOutcomeSchema } from '../../../machines/outcome.js';
import {
  deliverySchema,
  haltSchema,
  TASK_STATUSES,
  usageSchema,
  validatorResultSchema,
} from '../../../machines/schemas.js';
import { checkpointSchema, diagnosisSchema, proposalSchema } from '../../../machines/task/parts.js';
import { costSchema, damagedSchema, maybeText, nextSchema, text } from './parts.js';

export const taskSummarySchema = z.object({
  task_id: text,
  title: text,
  state: text,
  status: z.enum(TASK_STATUSES),
  plan_name: maybeText,
  name: maybeText.describe('Its name in the plan.'),
  job_id: text.describe('The job of its latest run.'),
  attempts: z.number(),
  waiting_until: maybeText,
  halt: z.nullable(haltSchema),
  delivery: deliverySchema,
  cost: costSchema,
  next: nextSchema,
});

export const taskSchema = taskSummarySchema.extend({
  spec: text,
  guidance: z.array(text),
  module: maybeText,
  jobs: z.array(text),
  worktree: maybeText,
  criteria: z.array(criterionOutcomeSchema),
  validator_results: z.array(validatorResultSchema).describe('All that was said of the latest judged work.'),
  diagnosis: z.nullable(diagnosisSchema),
  checkpoint: z.nullable(checkpointSchema),
  executions: z.array(z.object({ attempt: z.number(), worker: maybeText, expires_at: text, ended: maybeText })),
  proposals: z.array(proposalSchema),
  attempt_log: z.array(
    z.object({
      attempt: z.number(),
      folder: text,
      ending: maybeText,
      said: maybeText,
      commit: maybeText,
      failures: z.array(validatorResultSchema),
    }),
  ),
  versions: z.array(z.object({ version: z.number(), cause: text, at: text, spec: text, guidance: z.array(text) })),
  history: z.array(z.object({ state: text, event: text, at: text })),
  notes: z.array(text),
  usage: z.array(usageSchema),
  diff: maybeText.optional(),
});

export const taskListSchema = z.object({
  tasks: z.array(taskSummarySchema),
  next_cursor: maybeText,
  damaged: damagedSchema,
});

export const reviewSchema = taskSummarySchema.extend({
  spec: text,
  diff_stat: maybeText,
  proposals: z.array(proposalSchema),
  binding: text.describe('The digest of what is shown, which a decision is bound to.'),
});

export const proposedSchema = z.object({
  task_id: text,
  status: z.literal('pending'),
  command: text,
  next: nextSchema,
});

export type TaskSummary = z.infer<typeof taskSummarySchema>;
export type TaskView = z.infer<typeof taskSchema>;
export type TaskListView = z.infer<typeof taskListSchema>;
export type ReviewView = z.infer<typeof reviewSchema>;
export type ProposedView = z.infer<typeof proposedSchema>;
