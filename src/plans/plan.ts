import * as z from 'zod/mini';
import { criterionSchema, maybeNumber, maybeText, number, texts } from '../../machines/schemas.js';
import { text } from '../agents/fields.js';

export const MAX_TASKS = 5000;
export const MAX_PLAN_MEGABYTES = 10;

const planTaskSchema = z.object({
  name: text,
  title: text,
  /** The Markdown as typed, with its Requirements. */
  description: text,
  criteria: z.array(criterionSchema),
  effort: maybeText,
  /** Null when not given: a task with a wave then depends on every task of the earlier waves. */
  dependsOn: z.nullable(texts),
  wave: maybeNumber,
  module: maybeText,
  maxAttempts: maybeNumber,
  agentTimeoutMs: maybeNumber,
  frozen: texts,
  changesTests: z.optional(texts),
  skills: texts,
  category: maybeText,
  /** The line of its heading. */
  line: number,
});

export const parsedPlanSchema = z.object({
  title: text,
  /** The text before the first task, without the title. */
  intro: text,
  tasks: z.array(planTaskSchema),
});

export type PlanTask = z.infer<typeof planTaskSchema>;
export type Plan = z.infer<typeof parsedPlanSchema>;

export interface Problem {
  severity: 'error' | 'warning';
  line: number;
  message: string;
  remedy: string;
}

export interface ParsedPlan {
  plan: Plan;
  problems: Problem[];
}

export function error(line: number, message: string, remedy: string): Problem {
  return { severity: 'error', line, message, remedy };
}

export function warning(line: number, message: string, remedy: string): Problem {
  return { severity: 'warning', line, message, remedy };
}

export function problemLine({ file, line, severity, message, remedy }: Problem & { file: string }): string {
  return `${file}:${line}: ${severity}: ${message} ${remedy}`;
}
