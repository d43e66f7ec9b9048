import type { Usage } from '../../machines/schemas.js';
import type { AgentSettings } from '../config/protocol.js';
import type { Env } from '../system/home.js';

/** Added to the names of files such as AGENTS.md in a judge's worktree, so that the judge's CLI does not load them. */
export const SET_ASIDE = '.inert';

export interface AgentRequest {
  /** A judge runs read-only. */
  role: Usage['role'];
  settings: AgentSettings;
  /** Absolute path of the CLI; empty for `command`. */
  executable: string;
  model: string | null;
  cwd: string;
  /** A private folder that the agent may read and write, also when confined. It holds the receipt and large inputs. */
  scratch: string;
  env: Env;
  /** JSON Schema of the answer, for read-only roles. */
  schema?: object;
}

/** How to start an agent. The prompt goes to its stdin. */
export interface Launch {
  argv: string[];
  /** Added to the request's environment. */
  env: Record<string, string>;
  /** Absolute path to content; written before the launch. */
  files: Record<string, string>;
  /** For a CLI that would take parts of the prompt for commands. */
  escape?: (prompt: string) => string;
}

export interface Exit {
  /** 128 plus the number for a signal; null when the engine stopped it. */
  code: number | null;
  durationMs: number;
  /** Epoch milliseconds, to place a relative reset time. */
  now: number;
}

export type AgentEnding =
  | { kind: 'finished' }
  | { kind: 'crashed'; detail: string }
  /** Not installed, not executable, or a provider that cannot be reached. */
  | { kind: 'unavailable'; detail: string }
  | { kind: 'login_failed'; detail: string }
  | { kind: 'usage_limit'; detail: string; until: number };

export interface AgentResult {
  ending: AgentEnding;
  /** The final message; for a read-only role, the answer as JSON text if one was given. */
  text: string;
  /** Null for an agent that is no model CLI. */
  usage: Usage | null;
}

/** Follows one run, line by line, in bounded memory. It never throws on odd input. */
export interface AgentReader {
  /** Takes one line of output and returns what a person should see of it. */
  read(stream: 'stdout' | 'stderr', line: string): string[];
  /** `ended`: the final event came, so a lingering process may be stopped. `hopeless`: its login was rejected, so stop it now. */
  readonly progress: 'working' | 'ended' | 'hopeless';
  finish(exit: Exit): AgentResult;
}

export interface Agent {
  /** The name to look for on PATH; null for `command`. */
  readonly program: string | null;
  /** Whether a variable that looks like a secret is this agent's own. */
  ownsVariable(name: string): boolean;
  /** What to do after a failed login. */
  readonly loginHint: string;
  launch(request: AgentRequest): Launch;
  reader(request: AgentRequest): AgentReader;
}
