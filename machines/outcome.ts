import * as z from 'zod/mini';
import { queueEntrySchema } from './queue/context.js';
import {
  criterionResultSchema,
  deliverySchema,
  flag,
  haltSchema,
  jobStatusSchema,
  maybeNumber,
  maybeText,
  taskStatusSchema,
  text,
  texts,
  type JobStatus,
} from './schemas.js';

export const criterionOutcomeSchema = z.object({
  id: text,
  text,
  passed: criterionResultSchema.shape.passed,
  passed_at_preflight: flag.check(z.describe('It held before any work, so it proves nothing about this run.')),
  failures: criterionResultSchema.shape.failures,
});

const planTaskOutcomeSchema = z.object({
  name: text,
  taskId: maybeText,
  jobId: maybeText,
  status: taskStatusSchema,
  blockedBy: texts,
  /** Its criteria that held when it landed, and failed at the plan's end. */
  undone: z.optional(z.array(criterionResultSchema)),
});

/** How a run stands. A job keeps the one that it ended with. */
export const outcomeSchema = z.object({
  status: jobStatusSchema,
  exitCode: maybeNumber,
  attempts: maybeNumber,
  halt: z.nullable(haltSchema),
  delivery: deliverySchema,
  criteria: z.array(criterionOutcomeSchema),
  tasks: z.array(planTaskOutcomeSchema),
  /** A queue's plans. */
  plans: z.optional(z.array(queueEntrySchema)),
});

export type PlanTaskOutcome = z.infer<typeof planTaskOutcomeSchema>;
export type Outcome = z.infer<typeof outcomeSchema>;

export const EXIT_CODES = {
  queued: null,
  running: null,
  completed: 0,
  failed: 1,
  unmerged: 2,
  cancelled: 130,
} as const;
const PLAN_FAILED = 5;

export const planExitCode = (status: JobStatus): number | null =>
  status === 'failed' ? PLAN_FAILED : EXIT_CODES[status];
