import * as z from 'zod/mini';
import {
  deliveryModeSchema,
  maybeNumber,
  maybeText,
  number,
  phaseSchema,
  policySchema,
  texts,
} from '../../machines/schemas.js';
import { text } from '../agents/fields.js';

export const AGENTS = ['claude', 'codex', 'gemini', 'opencode', 'command', 'external'] as const;
export const FLEET_ADDRESS = /^(\[[\da-fA-F:]+\]|[\w.-]+):\d{1,5}$/;

const agentSettingsSchema = z.object({
  agent: z.enum(AGENTS),
  model: z.optional(text),
  efforts: z.optional(z.record(text, text)),
  command: z.optional(text),
});

const validatorSettingsSchema = z.object({
  id: text,
  phase: phaseSchema,
  severity: z.enum(['warn', 'blocker']),
  /** Exactly one of `command` and `criteria` is set. */
  command: z.optional(text),
  criteria: z.optional(texts),
});

export const fleetSettingsSchema = z.object({
  address: text,
  namespace: text,
  task_queue: text,
  remote: text,
  worker_timeout: number,
  wait_timeout: number,
});

/** A repository's rules with a mode and all defaults applied, as they are stored. Durations are in milliseconds. */
export const resolvedProtocolSchema = z.object({
  coder: agentSettingsSchema,
  /** Null when none is named and the coder is no model CLI. */
  judge: z.nullable(agentSettingsSchema),
  env: texts,
  prepare: z.nullable(z.object({ command: text, inputs: texts })),
  copy: texts,
  build: z._default(maybeText, null),
  test: maybeText,
  app: maybeText,
  validators: z.array(validatorSettingsSchema),
  policy: policySchema,
  protected: texts,
  allow_secrets: texts,
  modules: z.record(text, z.object({ paths: texts, test: maybeText })),
  delivery: deliveryModeSchema,
  base: maybeText,
  confinement: z.enum(['auto', 'required', 'off']),
  fleet: z.nullable(fleetSettingsSchema),
  limits: z.object({
    concurrency: number,
    checks: number,
    attempts: number,
    reworks: number,
    retries: number,
    agent_timeout: number,
    silence_timeout: number,
    check_timeout: number,
    budget_usd: maybeNumber,
  }),
});

export type AgentName = (typeof AGENTS)[number];
export type AgentSettings = z.infer<typeof agentSettingsSchema>;
export type ValidatorSettings = z.infer<typeof validatorSettingsSchema>;
export type FleetSettings = z.infer<typeof fleetSettingsSchema>;
export type Protocol = z.infer<typeof resolvedProtocolSchema>;
