import type { AgentName, AgentSettings } from '../config/protocol.js';
import type { Agent } from './agent.js';
import { claude } from './claude.js';
import { codex } from './codex.js';
import { command } from './command.js';
import { gemini } from './gemini.js';
import { opencode } from './opencode.js';

const agents = { claude, codex, gemini, opencode, command };

export function agentFor(name: Exclude<AgentName, 'external'>): Agent {
  return agents[name];
}

/** The override, else the model for the task's effort, else the configured one. Null leaves the choice to the CLI. */
export function modelFor(settings: AgentSettings, effort: string | null, override: string | null): string | null {
  const forEffort = Object.entries(settings.efforts ?? {}).find(
    ([name]) => name.toLowerCase() === effort?.toLowerCase(),
  );
  return override ?? forEffort?.[1] ?? settings.model ?? null;
}

/** What an agent sets for its own children. Inherited, these make a CLI refuse to start or join its parent's session. */
export const MISDIRECTING_VARIABLES = new RegExp(
  `^(${[
    'CLAUDECODE',
    'CLAUDE_(PROJECT_DIR|ENV_FILE|PLUGIN_ROOT|AGENT_SDK_VERSION)',
    'CLAUDE_CODE_(ENTRYPOINT|SSE_PORT|SESSION_ID|EXECPATH)',
    'CODEX_(SANDBOX|SANDBOX_NETWORK_DISABLED|THREAD_ID|CI|INTERNAL_ORIGINATOR_OVERRIDE)',
    'GEMINI_(CLI|CLI_NO_RELAUNCH|CLI_IDE_\\w+|PROJECT_DIR|SESSION_ID)',
    'OPENCODE(_PID|_CLIENT)?',
  ].join('|')})$`,
);
