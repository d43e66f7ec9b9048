import * as z from 'zod';
import { queuedPlanSchema } from './job.js';
import { damagedSchema, maybeText, nextSchema, text } from './parts.js';
import { planValidationSchema } from './plan.js';

export const queueSchema = z.object({
  queue_name: text,
  state: text,
  held_by: maybeText.describe('The job that runs it now.'),
  job_id: maybeText.describe('The job of its latest run.'),
  plans: z.array(queuedPlanSchema).describe('In run order. A plan leaves the queue once all its tasks are completed.'),
  next: nextSchema,
});

export const queueListSchema = z.object({
  queues: z.array(queueSchema).describe('In the order of their creation.'),
  damaged: damagedSchema,
});

const checkedQueueSchema = z.object({
  queue_name: text,
  held_by: maybeText,
  front: z.object({ plan_name: text, can_run: z.boolean(), reason: maybeText }).nullable(),
  plans: z.array(planValidationSchema.omit({ next: true })),
  order_problems: z
    .array(z.object({ plan_name: text, path: text, created_by: text }))
    .describe('Paths that a plan needs and only a later plan creates.'),
});

export const queueValidationSchema = z.object({
  valid: z.boolean().describe('Every plan is valid and every front plan can run. Orders and overlaps are warnings.'),
  queues: z.array(checkedQueueSchema),
  overlaps: z
    .array(z.object({ path: text, queues: z.array(text), plans: z.array(text) }))
    .describe('What two queues would both touch, as far as hints and modules show.'),
  damaged: damagedSchema,
});

export type QueueView = z.infer<typeof queueSchema>;
export type QueueListView = z.infer<typeof queueListSchema>;
export type CheckedQueue = z.infer<typeof checkedQueueSchema>;
export type QueueValidationView = z.infer<typeof queueValidationSchema>;
