import type { Repository } from '../../git/repository.js';
import type { Env } from '../../system/home.js';
import type { Slots } from '../../system/slots.js';
import type { Pool } from '../../work/worktree/pool.js';
import type { Remote } from '../remote.js';

/** What the steps on one worker share. */
export interface WorkerHost {
  name: string;
  /** The worker's clone. Its `stateDir` is the worker's own, apart from that of a supervisor in the same clone. */
  repository: Repository;
  env: Env;
  /** Where this clone's pre-commit hook would be. */
  hookPath: string;
  remote: Remote;
  pool: Pool;
  checks: Slots;
  checkLimit: number;
  say: (line: string) => void;
}

/** Names the worker in a message, so that the reader knows which machine its paths and refs are on. */
export const onWorker = ({ name }: WorkerHost, text: string): string => `On the worker ${name}: ${text}`;
