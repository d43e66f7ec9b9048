import * as z from 'zod';
import { jobSummarySchema, planTaskSchema } from './job.js';
import { costSchema, damagedSchema, maybeText, nextSchema, text } from './parts.js';
import { planSchema } from './plan.js';
import { taskSummarySchema } from './task.js';

export const runSchema = jobSummarySchema.pick({
  job_id: true,
  kind: true,
  status: true,
  title: true,
  task_id: true,
  plan_name: true,
  queue_name: true,
  created_at: true,
  ended_at: true,
  duration_ms: true,
  cost: true,
});

export const reportTaskSchema = planTaskSchema.extend({
  plan_name: maybeText,
  title: text,
  spec: text.describe('What was asked; a long one is cut.'),
});

const body = {
  runs: z.array(runSchema).describe('Oldest first.'),
  tasks: z.array(reportTaskSchema),
  events: z.array(z.object({ at: text, task: text, what: text })).describe('What was not routine, oldest first.'),
  cost: costSchema.describe('Of all the runs listed.'),
  damaged: damagedSchema,
  next: nextSchema,
};

export const reportSchema = planSchema.extend({
  intro: text,
  ...body,
  other_commits: z
    .array(z.object({ commit: text, author: text, subject: text }))
    .nullable()
    .describe("The newest commits that reached the base during the plan's runs and are not its own. Null if unknown."),
});

export const sessionSchema = z.object({
  session: text,
  ...body,
  pending_decisions: z.array(taskSummarySchema),
  next_cursor: maybeText.describe('Continues with its earlier runs.'),
});

export const sessionListSchema = z.object({
  sessions: z.array(
    z.object({
      session: text,
      via: z.enum(['cli', 'mcp']),
      jobs: z.number(),
      last_at: maybeText,
      last_title: text,
      pending_decisions: z.number(),
    }),
  ),
  more: z.boolean(),
  damaged: damagedSchema,
});

export type RunSummary = z.infer<typeof runSchema>;
export type ReportTask = z.infer<typeof reportTaskSchema>;
export type ReportView = z.infer<typeof reportSchema>;
export type SessionView = z.infer<typeof sessionSchema>;
export type SessionListView = z.infer<typeof sessionListSchema>;
export type ReportBody = Pick<ReportView, keyof typeof body>;
