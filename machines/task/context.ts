// A task's context, in parts that each have one lifetime. To reset a part, assign a new one.

import * as z from 'zod/mini';
import {
  askerSchema,
  criterionResultSchema,
  flag,
  haltSchema,
  haltTypeSchema,
  maybeText,
  number,
  phaseSchema,
  text,
  texts,
  usageSchema,
  type Asker,
  type DeliveryMode,
} from '../schemas.js';
import { bounceSchema, landingSchema } from '../train/context.js';
import {
  checkpointSchema,
  coderEndingSchema,
  diagnosisSchema,
  executionSchema,
  judgementSchema,
  proposalSchema,
  reviewSchema,
  savedWorkSchema,
  stallSchema,
  taskVersionSchema,
  workSourceSchema,
  type Checkpoint,
  type Judgement,
  type TaskVersion,
} from './parts.js';

/** For ever. */
const identitySchema = z.object({
  id: text,
  plan: z.nullable(z.object({ name: text, task: text, rank: number })),
  /** The job of the latest run is last. */
  jobs: texts,
});

/** For ever: no cancel, fault or fresh start makes the task forget what was said of it. */
const memorySchema = z.object({
  /** The digests of the instructions under which a criterion has been red. */
  redUnder: texts,
  /** The spec and rules that the `pre` validators, or a person, have let through. */
  specCleared: maybeText,
  /** The first stall, until the work passes. */
  stall: z.nullable(stallSchema),
  /** The gates and validators whose last word on this task was a blocker. */
  blockedBy: texts,
  /** Gates that blocked this task and were changed before an orchestrator's rerun. */
  changedGates: texts,
  /** The work that a person refused, until a person runs the task again. */
  refusedTree: maybeText,
  /** Reviews of work that an earlier run put on the plan's branch. Only a signature clears them. */
  owedReviews: z.array(reviewSchema),
  /** How many runs in a row ended in the same kind of halt, and when the last one did. */
  streak: z.nullable(z.object({ type: haltTypeSchema, phase: phaseSchema, count: number, at: number })),
  /** The decisions that were recommended since the latest halt. */
  proposals: z.array(proposalSchema),
});

/** Until a fresh start, or until the task is reopened after it has landed. */
const workSchema = z.object({
  /** The target's tip that the work builds on. */
  start: maybeText,
  /** Null while there is no change. */
  saved: z.nullable(savedWorkSchema),
  source: workSourceSchema,
  /** The worktree that is kept for a person, or offered to an outside worker. */
  worktree: maybeText,
  conflicts: texts,
  hookRejection: maybeText,
  /** The last work that passed, what it passed under, and what a person has yet to sign of it. */
  verified: z.nullable(
    z.object({
      work: savedWorkSchema,
      spec: text,
      rules: text,
      /** The tree on which the train need not run its gates again. */
      passedTree: maybeText,
      reviews: z.array(reviewSchema),
    }),
  ),
});

/** Until the next retry, authorization or `land`. */
const runSchema = z.object({
  /**
   * Where the run starts with work that exists: at the coder, at judgement or at delivery. `land` is a delivery in
   * which no coder may change what a person chose to land.
   */
  goal: z.enum(['code', 'judge', 'deliver', 'land']),
  by: askerSchema,
  /** `base`: a person has asked for the work to land, whatever the task's own delivery is. */
  destination: z.enum(['own', 'base']),
  /** The count of attempts when fresh ones were last given. */
  attemptsBefore: number,
  reworks: number,
  /** Usage limits and lost coders in a row, which spend no attempt and so need a bound of their own. */
  interruptions: number,
  waiting: z.nullable(z.object({ until: number, resume: z.enum(['judgingSpec', 'coding', 'judging']) })),
  preflight: z.array(criterionResultSchema),
  diagnosis: z.nullable(diagnosisSchema),
  /** A judgement of the unchanged target that a person accepted, and whether they signed its manual criteria. */
  acceptedAsIs: z.nullable(z.object({ tree: text, signature: text, signed: flag })),
  halt: z.nullable(haltSchema),
});

/** Until the next attempt. */
const attemptSchema = z.object({
  /** Null while the coder works, and once its work no longer answers the task's instructions. */
  ending: z.nullable(coderEndingSchema),
  /** What the worker said of this attempt. It can stop the task. */
  receipt: z.nullable(checkpointSchema),
  /** Why its receipt did not count. */
  receiptRefusal: maybeText,
  judgement: z.nullable(judgementSchema),
  /** The signature of the failure before this one, among the attempts of this run. */
  previousFailure: maybeText,
  offeredAt: number,
  /** What the attempts before it left, which its coder is told. */
  earlier: z.object({
    wasCutOff: flag,
    checkpoint: z.nullable(checkpointSchema),
    receiptRefusal: maybeText,
    judgement: z.nullable(judgementSchema),
  }),
});

/** Until it is delivered again. */
const taskDeliverySchema = z.object({
  bounce: z.nullable(bounceSchema),
  landing: z.nullable(landingSchema),
  /** Its pull request. */
  url: maybeText,
});

/** For ever. */
const ledgerSchema = z.object({
  attempts: number,
  versions: z.array(z.object({ blob: text, cause: text, at: number })),
  executions: z.array(executionSchema),
  usage: z.array(usageSchema),
  /** What was seen on the way and halts nothing, such as the confinement that applied. */
  notes: texts,
});

export const taskContextSchema = z.object({
  identity: identitySchema,
  /** Until the spec or the protocol changes. */
  version: taskVersionSchema,
  memory: memorySchema,
  work: workSchema,
  run: runSchema,
  attempt: attemptSchema,
  delivery: taskDeliverySchema,
  ledger: ledgerSchema,
});

export type TaskContext = z.infer<typeof taskContextSchema>;
export type TaskRun = TaskContext['run'];
export type Attempt = TaskContext['attempt'];
export type Goal = TaskRun['goal'];

/** The fields that a rule changes, by part. */
export type TaskChanges = { [Part in keyof TaskContext]?: Partial<TaskContext[Part]> };

export function withChanges(task: TaskContext, changes: TaskChanges): TaskContext {
  const parts = Object.entries(changes).map(([part, set]) => [part, { ...task[part as keyof TaskContext], ...set }]);
  return { ...task, ...(Object.fromEntries(parts) as Partial<TaskContext>) };
}

export const NO_WORK: TaskContext['work'] = {
  start: null,
  saved: null,
  source: 'coder',
  worktree: null,
  conflicts: [],
  hookRejection: null,
  verified: null,
};

export const NO_ATTEMPT: Attempt = {
  ending: null,
  receipt: null,
  receiptRefusal: null,
  judgement: null,
  previousFailure: null,
  offeredAt: 0,
  earlier: { wasCutOff: false, checkpoint: null, receiptRefusal: null, judgement: null },
};

export function newTaskRun(
  given: Pick<TaskRun, 'goal' | 'by' | 'destination' | 'attemptsBefore' | 'reworks'>,
): TaskRun {
  return { ...given, interruptions: 0, waiting: null, preflight: [], diagnosis: null, acceptedAsIs: null, halt: null };
}

export interface TaskInput {
  id: string;
  jobId: string;
  version: TaskVersion;
  at: number;
  by?: Asker;
  plan?: TaskContext['identity']['plan'];
  redUnder?: string[];
}

export function newTask({ id, jobId, version, at, by = 'person', plan = null, redUnder = [] }: TaskInput): TaskContext {
  return {
    identity: { id, plan, jobs: [jobId] },
    version,
    memory: {
      redUnder,
      specCleared: null,
      stall: null,
      blockedBy: [],
      changedGates: [],
      refusedTree: null,
      owedReviews: [],
      streak: null,
      proposals: [],
    },
    work: NO_WORK,
    run: newTaskRun({ goal: 'code', by, destination: 'own', attemptsBefore: 0, reworks: 0 }),
    attempt: NO_ATTEMPT,
    delivery: { bounce: null, landing: null, url: null },
    ledger: {
      attempts: 0,
      versions: [{ blob: version.blob, cause: 'submitted', at }],
      executions: [],
      usage: [],
      notes: [],
    },
  };
}

export const currentJob = ({ identity }: TaskContext): string => identity.jobs.at(-1) ?? '';

/** An attempt that has not been judged, or that crashed, leaves the judgement before it standing. */
export const lastJudgement = ({ attempt }: TaskContext): Judgement | null =>
  attempt.judgement ?? attempt.earlier.judgement;

export const lastCheckpoint = ({ attempt }: TaskContext): Checkpoint | null =>
  attempt.receipt ?? attempt.earlier.checkpoint;

/** Whether the last coder that ran crashed or ran out of time. */
export const wasCutOff = ({ attempt }: TaskContext): boolean =>
  attempt.ending ? attempt.ending.kind === 'unfinished' : attempt.earlier.wasCutOff;

/** The way in which this run delivers. */
export const deliveryOf = ({ run, version }: TaskContext): DeliveryMode =>
  run.destination === 'base' ? 'merge' : version.delivery;
