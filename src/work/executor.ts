import * as z from 'zod/mini';
import { flag, maybeNumber, maybeText, number, type Hint } from '../../machines/schemas.js';
import { coderEndingSchema, savedWorkSchema } from '../../machines/task/parts.js';
import { text } from '../agents/fields.js';
import { frozenTaskSchema } from '../store/blobs.js';
import type { Resources } from './resources.js';

/** A task at one attempt. Like every request and result here, it is plain JSON. */
export const assignmentSchema = z.object({
  taskId: text,
  task: frozenTaskSchema,
  attempt: number,
  /** The target's commit that the work builds on. */
  start: text,
  work: z.nullable(savedWorkSchema),
  /** The work itself may have broken `prepare`, and the coder is to mend it. */
  mayBeUnprepared: flag,
});

export const codedSchema = z.object({
  ending: coderEndingSchema,
  /** The coder's last message, redacted. */
  said: text,
  /** The text of the receipt that it handed in. */
  receipt: maybeText,
});

/** One commit on `start`, which may be on no branch yet. */
export const commitSchema = z.partial(savedWorkSchema, { branch: true });

export interface Captured {
  /** Null when it would change nothing. */
  commit: z.infer<typeof commitSchema> | null;
  hookRejection: string | null;
}

export interface CheckRequest {
  /** Unique within the effect. */
  name: string;
  commit: string;
  /** One marked `fresh` starts from the built tree, without any file that the hints before it have left. */
  hints: (Exclude<Hint, { kind: 'manual' }> & { fresh?: boolean })[];
  /** Extra variables for the commands. */
  env?: Record<string, string>;
}

export const checkResultSchema = z.object({
  passed: flag,
  output: text,
  /** Null for a hint that is no command, and for a command that timed out. */
  code: maybeNumber,
  timedOut: flag,
});

export const checkedSchema = z.object({
  results: z.array(checkResultSchema),
  /** Set when `build` failed. The hints that were still to come then fail without being run. */
  failedBuild: z.optional(checkResultSchema),
  /** Another check ran at the same time, and may have shared a port or a database with this one. */
  shared: flag,
});

export type Assignment = z.infer<typeof assignmentSchema>;
export type Coded = z.infer<typeof codedSchema>;
export type CheckResult = z.infer<typeof checkResultSchema>;
export type Checked = z.infer<typeof checkedSchema>;

/**
 * Runs coders and checks, here or on a fleet.
 * After a crash, calling a method again for the same effect carries on where it was.
 */
export interface Executor {
  /** Gets a worktree ready, so that a broken set-up is found before anyone is paid. */
  prepare(resources: Resources, assignment: Assignment): Promise<void>;
  code(resources: Resources, assignment: Assignment, prompt: string, onSilence: (ms: number) => void): Promise<Coded>;
  /** Null when no coder has been at work. */
  capture(resources: Resources, assignment: Assignment, runHook: boolean): Promise<Captured | null>;
  /** Runs the hints in order in a clean worktree of the commit. */
  check: (resources: Resources, request: CheckRequest, alone: boolean) => Promise<Checked>;
}
