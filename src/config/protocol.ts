import type { DeliveryMode, Phase, Policy } from '../../machines/schemas.js';

export const AGENTS = ['claude', 'codex', 'gemini', 'opencode', 'command', 'external'] as const;
export type AgentName = (typeof AGENTS)[number];

export interface AgentSettings {
  agent: AgentName;
  model?: string;
  efforts?: Record<string, string>;
  command?: string;
}

export interface ValidatorSettings {
  id: string;
  phase: Phase;
  severity: 'warn' | 'blocker';
  /** Exactly one of `command` and `criteria` is set. */
  command?: string;
  criteria?: string[];
}

export const FLEET_ADDRESS = /^(\[[\da-fA-F:]+\]|[\w.-]+):\d{1,5}$/;

export interface FleetSettings {
  address: string;
  namespace: string;
  task_queue: string;
  remote: string;
  worker_timeout: number;
  wait_timeout: number;
}

/** A repository's rules with a mode and all defaults applied. Durations are in milliseconds. It is plain JSON. */
export interface Protocol {
  coder: AgentSettings;
  /** Null when none is named and the coder is no model CLI. */
  judge: AgentSettings | null;
  env: string[];
  prepare: { command: string; inputs: string[] } | null;
  copy: string[];
  test: string | null;
  app: string | null;
  validators: ValidatorSettings[];
  policy: Policy;
  protected: string[];
  allow_secrets: string[];
  modules: Record<string, { paths: string[]; test: string | null }>;
  delivery: DeliveryMode;
  base: string | null;
  confinement: 'auto' | 'required' | 'off';
  fleet: FleetSettings | null;
  limits: {
    concurrency: number;
    checks: number;
    attempts: number;
    reworks: number;
    retries: number;
    agent_timeout: number;
    silence_timeout: number;
    check_timeout: number;
    budget_usd: number | null;
  };
}
