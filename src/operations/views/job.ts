import * as z from 'zod';
import { criterionOutcomeSchema } from '../../../machines/outcome.js';
import { deliverySchema, haltSchema, JOB_STATUSES, TASK_STATUSES, usageSchema } from '../../../machines/schemas.js';
import { costSchema, damagedSchema, maybeNumber, maybeText, nextSchema, text } from './parts.js';

export const planTaskSchema = z.object({
  name: text,
  task_id: maybeText,
  job_id: maybeText,
  status: z.enum(TASK_STATUSES),
  state: maybeText.describe("The task machine's state; null before it starts and in a past run."),
  attempts: maybeNumber,
  duration_ms: maybeNumber,
  cost: costSchema.nullable(),
  halt: z.nullable(haltSchema),
  delivery: deliverySchema,
  blocked_by: z.array(text),
  criteria: z.array(criterionOutcomeSchema),
  recorded: z
    .object({ status: text, who: text, notes: maybeText, at: text, judged: z.literal(false) })
    .nullable()
    .describe("An operator's account. Nothing has judged it, and it changes no status."),
  damaged: text.optional(),
});

export const queuedPlanSchema = z.object({
  plan_name: text,
  path: text,
  status: z.enum(JOB_STATUSES).nullable().describe('Null for a plan that has not run.'),
  job_id: maybeText,
  counts: z.record(text, z.number()).describe('How many of its tasks have each status.'),
  problem: maybeText.describe('Why it could not start when its turn came.'),
});

export const jobSummarySchema = z.object({
  job_id: text,
  kind: z.enum(['task', 'plan', 'queue']),
  status: z.enum(JOB_STATUSES),
  exit_code: maybeNumber,
  title: text,
  task_id: maybeText,
  plan_name: maybeText,
  queue_name: maybeText,
  state: maybeText.describe("The state of the job's task, plan or queue, while the job is open."),
  attempts: maybeNumber,
  parent_job_id: maybeText,
  resumed_by: maybeText,
  waiting_until: maybeText,
  created_at: maybeText,
  ended_at: maybeText,
  duration_ms: maybeNumber,
  halt: z.nullable(haltSchema),
  delivery: deliverySchema,
  criteria: z.array(criterionOutcomeSchema),
  usage: z.array(usageSchema),
  cost: costSchema,
  next: nextSchema,
});

export const jobSchema = jobSummarySchema.extend({
  tasks: z.array(planTaskSchema).optional(),
  plans: z.array(queuedPlanSchema).optional(),
});

export const jobListSchema = z.object({
  jobs: z.array(jobSummarySchema),
  next_cursor: maybeText,
  damaged: damagedSchema,
});

export const logsSchema = z.object({
  job_id: text,
  status: z.enum(JOB_STATUSES),
  stream: z.enum(['output', 'stdout', 'stderr']),
  text,
  truncated: z.boolean().describe('Earlier output was left out.'),
  next_cursor: maybeText,
  path: maybeText,
});

export type PlanTaskView = z.infer<typeof planTaskSchema>;
export type QueuedPlan = z.infer<typeof queuedPlanSchema>;
export type JobSummary = z.infer<typeof jobSummarySchema>;
export type JobView = z.infer<typeof jobSchema>;
export type JobListView = z.infer<typeof jobListSchema>;
export type LogsView = z.infer<typeof logsSchema>;
