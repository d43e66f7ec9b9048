import { existsSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { execa } from 'execa';
import which from 'which';
import type { AgentName, AgentSettings } from '../config/protocol.js';
import type { Env } from '../system/home.js';
import { agentFor, MISDIRECTING_VARIABLES } from './index.js';
import { oneLine } from './steps.js';

export type Billing = 'API key' | 'subscription' | 'cloud' | 'unknown';

export interface AgentDescription {
  agent: AgentName;
  executable: string | null;
  version: string | null;
  billing: Billing;
  /** Why the agent cannot be used, with the remedy. */
  problem: string | null;
}

/** The absolute path of a program on the given PATH. */
export function findExecutable(program: string, env: Env): string | null {
  // Given no path, `which` would search that of this process.
  const found = env.PATH ? which.sync(program, { path: env.PATH, nothrow: true }) : null;
  return found && resolve(found);
}

/** Judged by which variables are set and which login files exist. No credential is read. */
function billingOf(agent: AgentName, env: Env): Billing {
  const home = env.HOME || homedir();
  const isSet = (...names: string[]): boolean => names.some((name) => !/^(|0|false)$/i.test(env[name] ?? ''));
  const hasFile = (...path: string[]): boolean => existsSync(join(...path));
  switch (agent) {
    case 'claude':
      if (isSet('CLAUDE_CODE_USE_BEDROCK', 'CLAUDE_CODE_USE_VERTEX', 'CLAUDE_CODE_USE_FOUNDRY')) return 'cloud';
      if (isSet('ANTHROPIC_API_KEY', 'ANTHROPIC_AUTH_TOKEN')) return 'API key';
      if (isSet('CLAUDE_CODE_OAUTH_TOKEN')) return 'subscription';
      return hasFile(env.CLAUDE_CONFIG_DIR || join(home, '.claude'), '.credentials.json') ? 'subscription' : 'unknown';
    case 'codex':
      if (isSet('CODEX_API_KEY')) return 'API key';
      return hasFile(env.CODEX_HOME || join(home, '.codex'), 'auth.json') ? 'subscription' : 'unknown';
    case 'gemini':
      if (isSet('GOOGLE_GENAI_USE_VERTEXAI')) return 'cloud';
      if (hasFile(env.GEMINI_CLI_HOME || home, '.gemini', 'oauth_creds.json')) {
        // With both a login and a key, Gemini's own settings decide which is used.
        return isSet('GEMINI_API_KEY') ? 'unknown' : 'subscription';
      }
      return isSet('GEMINI_API_KEY') ? 'API key' : 'unknown';
    case 'opencode': {
      const keys = Object.keys(env).filter((name) => name.endsWith('_API_KEY') && agentFor(agent).ownsVariable(name));
      return isSet(...keys) ? 'API key' : 'unknown';
    }
    case 'command':
    case 'external':
      return 'unknown';
  }
}

/** What `doctor` says of an agent. It runs `--version` and never calls a model. */
export async function describeAgent(settings: AgentSettings, env: Env, timeout = 20_000): Promise<AgentDescription> {
  const { agent } = settings;
  const known = { agent, executable: null, version: null, billing: billingOf(agent, env), problem: null };
  const program = agent === 'external' ? null : agentFor(agent).program;
  if (program === null) return known;
  const executable = findExecutable(program, env);
  if (executable === null) {
    return { ...known, problem: `${program} is not on PATH. Install it, or name another agent in the protocol.` };
  }
  const child = execa(executable, ['--version'], {
    cwd: tmpdir(),
    env: Object.fromEntries(Object.entries(env).filter(([name]) => !MISDIRECTING_VARIABLES.test(name))),
    extendEnv: false,
    stdin: 'ignore',
    reject: false,
    detached: true,
    maxBuffer: 100_000,
  });
  // These CLIs are launchers: ending only the first process would leave its child holding the output open.
  let timedOut = false;
  const deadline = setTimeout(() => {
    timedOut = true;
    child.stdout.destroy();
    child.stderr.destroy();
    try {
      if (child.pid) process.kill(-child.pid, 'SIGKILL');
    } catch {
      // The group ended by itself meanwhile.
    }
  }, timeout);
  const probe = await child;
  clearTimeout(deadline);
  if (probe.failed) {
    const cause = timedOut
      ? 'did not answer in time'
      : `failed: ${oneLine(probe.stderr || (probe.shortMessage ?? ''))}`;
    return { ...known, executable, problem: `\`${program} --version\` ${cause}. Install it again.` };
  }
  return { ...known, executable, version: /\b\d+\.\d+\.\d+[\w.+-]*/.exec(probe.stdout)?.[0] ?? null };
}
