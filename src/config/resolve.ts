import type { AgentName, AgentSettings, Protocol } from './protocol.js';
import type { ModeFile, ProtocolFile } from './schema.js';

const MINUTE = 60_000;
const DEFAULT_LIMITS: Protocol['limits'] = {
  concurrency: 4,
  checks: 4,
  attempts: 3,
  reworks: 2,
  retries: 2,
  agent_timeout: 30 * MINUTE,
  silence_timeout: 10 * MINUTE,
  check_timeout: 10 * MINUTE,
  budget_usd: null,
};
const DEFAULT_FLEET = {
  namespace: 'default',
  task_queue: 'signalbox',
  remote: 'origin',
  worker_timeout: MINUTE,
  wait_timeout: 10 * MINUTE,
};

type Given<T> = { [Key in keyof T]: Exclude<T[Key], null> };

/** Drops the keys that have no value, so that spreading keeps the defaults. */
function given<T extends object>(values: T): Given<T> {
  return Object.fromEntries(Object.entries(values).filter(([, value]) => value != null)) as Given<T>;
}

const isModelCli = (agent: AgentName): boolean => agent !== 'command' && agent !== 'external';

function judgeOf(judge: ProtocolFile['judge'], coder: AgentSettings): AgentSettings | null {
  if (judge?.agent) return { ...given(judge), agent: judge.agent };
  return isModelCli(coder.agent) ? { ...coder, ...given(judge ?? {}) } : null;
}

/** Applies a mode and the defaults. A mode replaces whole keys, except that `coder` and `limits` merge key by key. */
export function resolveProtocol(file: ProtocolFile, mode: ModeFile = {}): Protocol {
  const rules = { ...file, ...mode };
  const coder = given({ ...file.coder, ...mode.coder });
  if (coder.agent !== 'command') delete coder.command;
  const prepare = typeof rules.prepare === 'string' ? { command: rules.prepare } : rules.prepare;
  return {
    coder,
    judge: judgeOf(rules.judge, coder),
    env: rules.env ?? [],
    prepare: prepare ? { command: prepare.command, inputs: prepare.inputs ?? [] } : null,
    copy: rules.copy ?? [],
    build: rules.build ?? null,
    test: rules.test ?? null,
    app: rules.app ?? null,
    validators: (rules.validators ?? []).map((entry) => ({ phase: 'post', severity: 'blocker', ...given(entry) })),
    policy: rules.policy ?? 'unanimous',
    protected: rules.protected ?? [],
    allow_secrets: rules.allow_secrets ?? [],
    modules: Object.fromEntries(
      Object.entries(rules.modules ?? {}).map(([name, { paths, test }]) => [name, { paths, test: test ?? null }]),
    ),
    delivery: rules.delivery ?? 'branch',
    base: rules.base ?? null,
    confinement: rules.confinement ?? 'auto',
    fleet: rules.fleet ? { ...DEFAULT_FLEET, ...given(rules.fleet) } : null,
    limits: { ...DEFAULT_LIMITS, ...given({ ...file.limits, ...mode.limits }) },
  };
}
