import * as z from 'zod';
import { usageSchema } from '../../../machines/schemas.js';
import { jobSummarySchema } from './job.js';
import { costSchema, damagedSchema, maybeNumber, maybeText, nextSchema, text } from './parts.js';
import { taskSummarySchema } from './task.js';

export const statusSchema = z.object({
  root: text,
  supervisor: z.object({ pid: z.number() }).nullable(),
  active: z.array(jobSummarySchema),
  attention: z.array(taskSummarySchema).describe('The newest tasks that are halted or have not landed.'),
  more_attention: z.boolean(),
  recent: z.array(jobSummarySchema),
  damaged: damagedSchema,
});

export const metaSchema = z.object({
  id: text,
  kind: z.enum(['task', 'plan', 'queue']),
  job_id: text,
  task_id: maybeText,
  title: text,
  status: text,
  attempts: maybeNumber,
  created_at: maybeText,
  duration_ms: maybeNumber,
  usage: z.array(usageSchema),
  cost: costSchema,
});

const sentSchema = z.object({ ok: z.boolean(), detail: text });

export const runsSchema = z.object({
  runs: z.array(metaSchema),
  cost: costSchema,
  next_cursor: maybeText,
  damaged: damagedSchema,
  sent: sentSchema.optional(),
});

export const auditSchema = z.object({
  valid: z.literal(true),
  entries: z.number(),
  records: z.number(),
  head: maybeText,
});

export const stateLocationSchema = z.object({ path: text, plan_name: maybeText, exists: z.boolean(), home: text });

export const pruneSchema = z.object({ worktrees: z.array(text), refs: z.array(text) });

export const initSchema = z.object({
  path: text,
  created: z.boolean(),
  detected: z.object({ agent: maybeText, test: maybeText, prepare: maybeText, copy: z.array(text) }),
  register_command: maybeText.describe('Registers `signalbox serve` with the detected agent.'),
  next: nextSchema,
});

export const doctorSchema = z.object({
  healthy: z.boolean(),
  checks: z.array(z.object({ name: text, status: z.enum(['ok', 'warn', 'fail']), detail: text, hint: maybeText })),
});

export const configSchema = z.object({
  protocol_path: text,
  protocol: z.record(text, z.unknown()).nullable().describe('With defaults applied; durations in milliseconds.'),
  config_path: text,
  config: z.record(text, z.unknown()),
});

export const notifyTestSchema = z.object({ targets: z.array(sentSchema.extend({ target: text })) });

export type StatusView = z.infer<typeof statusSchema>;
export type MetaView = z.infer<typeof metaSchema>;
export type RunsView = z.infer<typeof runsSchema>;
export type AuditView = z.infer<typeof auditSchema>;
export type StateLocationView = z.infer<typeof stateLocationSchema>;
export type PruneView = z.infer<typeof pruneSchema>;
export type InitView = z.infer<typeof initSchema>;
export type DoctorView = z.infer<typeof doctorSchema>;
export type ConfigView = z.infer<typeof configSchema>;
export type NotifyTestView = z.infer<typeof notifyTestSchema>;
