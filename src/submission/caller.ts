import { randomUUID } from 'node:crypto';
import type { Origin } from '../../machines/job/context.js';
import type { Repository } from '../git/repository.js';
import type { Setup } from '../store/blobs.js';
import { digest } from '../system/digest.js';
import type { FrozenEnv } from '../system/environment.js';
import type { Env } from '../system/home.js';
import { jobEnvironment } from '../work/environment.js';
import { sessionOf, type Sender } from './sender.js';

/** Who starts a job. */
export interface Caller extends Omit<Origin, 'environment'> {
  environment: FrozenEnv;
  /** The whole environment. It is held in memory only, for the values of secrets. */
  env: Env;
  /** A second request with this key gets the first one's job. `asked` tells a repeat from another request. */
  idempotency: { key: string; asked: string };
}

export function callerOf(repository: Repository, setup: Setup, { by, via, session, env, idempotency }: Sender): Caller {
  return {
    by,
    via,
    session: sessionOf({ session, env }),
    root: repository.root,
    environment: jobEnvironment(repository, setup.protocol, env),
    env,
    // Even without a key of the client's, a request must be safe to send again after a crash.
    idempotency: { key: idempotency?.key ?? randomUUID(), asked: digest(idempotency?.asked ?? null) },
  };
}
