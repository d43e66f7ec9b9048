import { dirname } from 'node:path';
import { findExecutable } from '../agents/describe.js';
import { agentFor, MISDIRECTING_VARIABLES } from '../agents/index.js';
import type { AgentSettings, Protocol } from '../config/protocol.js';
import { loadUserConfig } from '../config/user.js';
import type { Repository } from '../git/repository.js';
import { freezeEnvironment, type FrozenEnv } from '../system/environment.js';
import { Refusal } from '../system/errors.js';
import type { Env } from '../system/home.js';

export function jobEnvironment({ root, commonDir }: Repository, protocol: Protocol, env: Env): FrozenEnv {
  const agents = [protocol.coder, protocol.judge].flatMap((each) =>
    each && each.agent !== 'external' ? agentFor(each.agent) : [],
  );
  const passes = (name: string): boolean =>
    protocol.env.includes(name) || agents.some((agent) => agent.ownsVariable(name));
  const checkouts = commonDir.endsWith('/.git') ? [root, dirname(commonDir)] : [root];
  // The TEMPORAL_* variables are withheld, so that a coder does not get the logins to the fleet's server.
  const isFleets = (name: string): boolean => protocol.fleet !== null && name.startsWith('TEMPORAL_') && !passes(name);
  const own = Object.fromEntries(Object.entries(env).filter(([name]) => !isFleets(name)));
  return freezeEnvironment(own, { checkouts, passes, drop: MISDIRECTING_VARIABLES });
}

export function executableOf(settings: AgentSettings | null, env: Env): string | null {
  const program = settings && settings.agent !== 'external' ? agentFor(settings.agent).program : null;
  return program ? findExecutable(program, env) : null;
}

/** Null if the user's config is broken. That stops no job; `doctor` and `authorize` report it. */
export function signingKeyOf(home: string): string | null {
  try {
    return loadUserConfig(home).signing_key;
  } catch (error) {
    if (error instanceof Refusal) return null;
    throw error;
  }
}
