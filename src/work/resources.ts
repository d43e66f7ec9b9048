import { mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Usage } from '../../machines/schemas.js';
import type { Agent } from '../agents/agent.js';
import type { Git } from '../git/git.js';
import type { Repository } from '../git/repository.js';
import type { Setup } from '../store/frozen.js';
import type { ChildSpec } from '../system/children/child.js';
import { readText } from '../system/files.js';
import type { Env } from '../system/home.js';
import type { Slots } from '../system/slots.js';
import type { Pool } from './worktree/pool.js';

/** All that one run of one effect has to work with. */
export interface Resources {
  /** The effect's key, as a folder. It is the same when the effect starts again after a crash. */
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
  log(lines: string[]): void;
  /** Adds a remark to the task's record. */
  note(text: string): void;
  spend(usage: Usage): void;
}

/** Works a value out once for an effect, so that starting it again gives the same answer. */
export async function once<T>(
  resources: Pick<Resources, 'dir'>,
  name: string,
  compute: () => Promise<T> | T,
): Promise<T> {
  const path = join(resources.dir, `${name}.json`);
  const known = readText(path);
  if (known) return JSON.parse(known) as T;
  const value = await compute();
  mkdirSync(resources.dir, { recursive: true, mode: 0o700 });
  writeFileSync(`${path}.new`, JSON.stringify(value));
  renameSync(`${path}.new`, path);
  return value;
}
