import type { Criterion } from '../../machines/schemas.js';

export const MAX_TASKS = 5000;
export const MAX_PLAN_MEGABYTES = 10;

export interface PlanTask {
  name: string;
  title: string;
  /** The Markdown as typed, with its Requirements. */
  description: string;
  criteria: Criterion[];
  effort: string | null;
  /** Null when not given: a task with a wave then depends on every task of the earlier waves. */
  dependsOn: string[] | null;
  wave: number | null;
  module: string | null;
  maxAttempts: number | null;
  agentTimeoutMs: number | null;
  frozen: string[];
  skills: string[];
  category: string | null;
  /** The line of its heading. */
  line: number;
}

export interface Plan {
  title: string;
  /** The text before the first task, without the title. */
  intro: string;
  tasks: PlanTask[];
}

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
