import * as z from 'zod';
import { deliverySchema, haltSchema, JOB_STATUSES } from '../../../machines/schemas.js';
import { planTaskSchema } from './job.js';
import { costSchema, damagedSchema, maybeText, nextSchema, text } from './parts.js';

export const planSummarySchema = z.object({
  plan_name: text,
  title: maybeText,
  path: maybeText,
  state: text,
  status: z.enum(JOB_STATUSES).nullable().describe('Null for a plan that has never run.'),
  job_id: maybeText,
  counts: z.record(text, z.number()).describe('How many of its tasks have each status.'),
});

export const planSchema = planSummarySchema.extend({
  halt: z.nullable(haltSchema),
  delivery: deliverySchema,
  cost: costSchema.nullable().describe('Of its latest run.'),
  tasks: z.array(planTaskSchema),
  next: nextSchema,
});

export const planListSchema = z.object({ plans: z.array(planSummarySchema), damaged: damagedSchema });

export const planValidationSchema = z.object({
  plan_name: text,
  path: text,
  valid: z.boolean(),
  task_count: z.number(),
  problems: z.array(
    z.object({ severity: z.enum(['error', 'warning']), file: text, line: z.number(), message: text, remedy: text }),
  ),
  next: nextSchema,
});

export type PlanSummary = z.infer<typeof planSummarySchema>;
export type PlanView = z.infer<typeof planSchema>;
export type PlanListView = z.infer<typeof planListSchema>;
export type PlanValidationView = z.infer<typeof planValidationSchema>;
