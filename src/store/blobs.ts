// What a submission has fixed. A blob is named by the digest of its content, and never changes.

import { join } from 'node:path';
import * as z from 'zod/mini';
import { criterionSchema, deliveryModeSchema, flag, maybeNumber, maybeText, texts } from '../../machines/schemas.js';
import { text } from '../agents/fields.js';
import { resolvedProtocolSchema } from '../config/protocol.js';
import { parsedPlanSchema } from '../plans/plan.js';
import { frozenEnvSchema, type FrozenEnv } from '../system/environment.js';
import { damaged, readStored, type Shape } from './format.js';
import { blobFile } from './paths.js';

const setupOptionsSchema = z.object({
  mode: z.optional(text),
  delivery: z.optional(deliveryModeSchema),
  model: z.optional(text),
});

/** What a submission fixes besides the task itself. */
const setupSchema = z.object({
  /** With the mode and the command line's overrides applied. */
  protocol: resolvedProtocolSchema,
  /** What the command line asked for, which a retry asks for again. */
  options: setupOptionsSchema,
  root: text,
  home: text,
  base: text,
  executables: z.object({ coder: maybeText, judge: maybeText }),
  /** The user's own key for decisions, if they name one. */
  signingKey: maybeText,
  hooksFolder: text,
  preCommitHook: maybeText,
  signCommits: flag,
});

/** One numbered version of a task. */
export const frozenTaskSchema = z.object({
  title: text,
  spec: text,
  guidance: texts,
  criteria: z.array(criterionSchema),
  module: maybeText,
  frozen: texts,
  /** Globs of the existing tests that it is meant to change. Left out when there are none. */
  changesTests: z.optional(texts),
  skills: texts,
  effort: maybeText,
  maxAttempts: maybeNumber,
  agentTimeoutMs: maybeNumber,
  isolated: flag,
  /** `file` is relative to the checkout, and null for a plan outside it. */
  plan: z.nullable(z.object({ name: text, task: text, blob: text, file: maybeText, target: text })),
  setup: setupSchema,
});

const frozenPlanSchema = z.object({ name: text, path: text, plan: parsedPlanSchema, setup: setupSchema });

export type SetupOptions = z.infer<typeof setupOptionsSchema>;
export type Setup = z.infer<typeof setupSchema>;
export type FrozenTask = z.infer<typeof frozenTaskSchema>;
export type FrozenPlan = z.infer<typeof frozenPlanSchema>;

export interface Blobs {
  task: FrozenTask;
  plan: FrozenPlan;
  setup: Setup;
  environment: FrozenEnv;
}

export type BlobKind = keyof Blobs;

/** A blob of format 1 lacks only its `format`, so none needs an upgrade. */
export const BLOBS: { [K in BlobKind]: Shape<Blobs[K]> } = {
  task: { schema: frozenTaskSchema },
  plan: { schema: frozenPlanSchema },
  setup: { schema: setupSchema },
  environment: { schema: frozenEnvSchema },
};

/** The test that judges a task: its module's own, else the protocol's. */
export function testCommandOf({ module, setup: { protocol } }: FrozenTask): string | null {
  return (module !== null && protocol.modules[module]?.test) || protocol.test;
}

export function readBlob<K extends BlobKind>(stateDir: string, kind: K, name: string): Blobs[K] {
  const path = join(stateDir, blobFile(name));
  const blob = readStored(path, BLOBS[kind]);
  if (!blob) throw damaged(path, 'it is missing.');
  return blob;
}
