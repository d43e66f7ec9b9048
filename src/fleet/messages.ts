import { z } from 'zod';
import type { Usage } from '../../machines/schemas.js';
import type { Setup } from '../store/frozen.js';
import type { Assignment, Checked, CheckRequest, Coded } from '../work/executor.js';

/** What a worker is to do. Both ends have the same version, or the order is not read. */
export type Order =
  | { kind: 'code'; assignment: Assignment; prompt: string }
  | { kind: 'check'; setup: Setup; request: CheckRequest; alone: boolean; priority: number };

export const commitId = z.string().regex(/^[0-9a-f]{40,64}$/);

/** The end of a step's log, and how many lines it has in all. A heartbeat carries one. */
export const progressSchema = z.object({
  worker: z.string(),
  /** Tells one try of a step from the next. */
  run: z.string(),
  count: z.number(),
  lines: z.array(z.string()),
  silentMs: z.number(),
});
export type Progress = z.infer<typeof progressSchema>;

const record = <T>(): z.ZodType<T> => z.custom<T>((value) => typeof value === 'object' && value !== null);

export const reportSchema = z.object({
  progress: progressSchema,
  notes: z.array(z.string()),
  usage: z.array(record<Usage>()),
  fault: z.object({ reason: z.string(), hint: z.string(), internal: z.boolean() }).optional(),
  checked: record<Checked>().optional(),
  coded: record<Coded>().optional(),
  /** Absent when no coder was at work. `work` is null when it changed nothing. */
  captured: z
    .object({ work: z.object({ start: commitId, commit: commitId }).nullable(), hookRejection: z.string().nullable() })
    .optional(),
  logs: z.object({ stdout: z.string(), stderr: z.string() }).optional(),
});
export type Report = z.infer<typeof reportSchema>;
