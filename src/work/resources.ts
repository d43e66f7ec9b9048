import type { Usage } from '../../machines/schemas.js';
import type { Agent } from '../agents/agent.js';
import { Git } from '../git/git.js';
import type { Repository } from '../git/repository.js';
import type { Setup } from '../store/blobs.js';
import type { ChildSpec } from '../system/children/child.js';
import { NON_INTERACTIVE, type FrozenEnv } from '../system/environment.js';
import { FaultError } from '../system/errors.js';
import type { Env } from '../system/home.js';
import type { Slots } from '../system/slots.js';
import { redactorOf } from './own-secrets.js';
import type { Pool } from './worktree/pool.js';

/** All that one run of one effect has to work with. */
export interface Resources {
  /** The folder of this run of the effect. It is the same when the effect starts again after a crash. */
  dir: string;
  signal: AbortSignal;
  repository: Repository;
  setup: Setup;
  git: Git;
  pool: Pool;
  checks: Slots;
  /** Its place in line for a check slot; higher goes first. */
  priority: number;
  wake: ChildSpec['wake'];
  /** The submitter's whole environment, for the engine's own logins. No child gets it. */
  privateEnv: Env;
  /** The job's environment with the secrets that the protocol lists, and those of an agent if one is given. */
  env(agent?: Agent): Env;
  /** A new redactor; each stream needs its own. */
  redactor(): (text: string) => string;
  /** Adds redacted lines to the job's log. */
  log: (lines: string[]) => void;
  /** Adds a remark to the task's record. */
  note: (text: string) => void;
  spend: (usage: Usage) => void;
}

/** What differs between the supervisor and a fleet worker. */
export interface ResourceInputs extends Omit<Resources, 'git' | 'env' | 'redactor'> {
  environment: FrozenEnv;
  /** Variables for the engine's own git. */
  gitEnv: Env;
}

/** The engine's own git in a repository, with a job's environment. */
export function gitWith(commonDir: string, { values }: FrozenEnv, extra: Env): Git {
  return new Git(commonDir, { ...values, ...NON_INTERACTIVE, ...extra, GIT_DIR: commonDir });
}

export function createResources({ environment, gitEnv, ...given }: ResourceInputs): Resources {
  const { setup, privateEnv } = given;
  const { values, secrets } = environment;
  const withValue = (name: string): [string, string] => {
    const value = privateEnv[name];
    if (value !== undefined) return [name, value];
    throw new FaultError(
      'secret_missing',
      `The supervisor was restarted without ${name}, whose value is never stored. Retry from a shell that has it.`,
    );
  };
  return {
    ...given,
    git: gitWith(given.repository.commonDir, environment, gitEnv),
    redactor: () => redactorOf(setup, secrets, privateEnv),
    env(agent) {
      const passed = secrets.filter((name) => setup.protocol.env.includes(name) || agent?.ownsVariable(name));
      return { ...values, ...NON_INTERACTIVE, ...Object.fromEntries(passed.map(withValue)) };
    },
  };
}
