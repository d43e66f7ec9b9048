// How an answer words the moves that are open, and the reason why another is not.
import type { Asker, Blocker } from './schemas.js';

/** One thing that somebody can do next. */
export interface Move {
  action: string;
  who: Asker | 'worker' | Blocker['who_moves'];
  why: string;
  command: string | null;
  /** Null for a move that no MCP tool can make. */
  tool: string | null;
  arguments: Record<string, unknown>;
}

/** Why a machine does not accept an event. */
export interface Why {
  code: string;
  message: string;
  hint: string;
  /** The task or plan whose open moves belong in the answer. */
  about?: { task?: string; plan?: string };
}

/** One word for a POSIX shell. */
export function shellQuote(word: string): string {
  return /^[\w@%+:,./-]+$/.test(word) || /^-[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

export const commandLine = (...words: string[]): string => ['signalbox', ...words].map(shellQuote).join(' ');

export function byPerson(action: string, why: string, command: string | null): Move {
  return { action, who: 'person', why, command, tool: null, arguments: {} };
}

export function byTool(
  action: string,
  why: string,
  command: string | null,
  tool: string,
  args: Move['arguments'],
): Move {
  return { action, who: 'orchestrator', why, command, tool, arguments: args };
}

export const waitMove = (job_id: string): Move =>
  byTool('wait', 'The job has not ended yet.', commandLine('job', 'wait', job_id), 'watch_job', { job_id });

export function whileOpen(job_id: string): Move[] {
  const cancel = commandLine('job', 'cancel', job_id);
  return [waitMove(job_id), byTool('cancel', 'Stop it; partial work is kept.', cancel, 'cancel_job', { job_id })];
}

export function runPlanMove(plan_name: string, path: string | null, why: string): Move {
  return byTool('run_plan', why, commandLine('run', '--plan', path ?? plan_name), 'run_plan', { plan_name });
}

export function mergeMove(branch: string, base: string): Move {
  return byPerson('merge', `Or merge it by hand, with ${base} checked out.`, `git merge ${shellQuote(branch)}`);
}
