import { dirname } from 'node:path';
import { executable } from '../../git/inspect.js';
import type { Setup } from '../../store/blobs.js';
import { signalboxHome } from '../../system/home.js';
import { executableOf, jobEnvironment, signingKeyOf } from '../../work/environment.js';
import { createResources, type Resources } from '../../work/resources.js';
import { FLEET_AUTHOR } from '../remote.js';
import type { StepLog } from './step-log.js';
import { onWorker, type WorkerHost } from './host.js';

/** The supervisor's rules, with this machine's paths, programs, environment and logins. */
export function workerResources(
  host: WorkerHost,
  given: Setup,
  step: Pick<Resources, 'dir' | 'signal' | 'priority'>,
  stepLog: StepLog,
): Resources {
  const { repository, pool, checks } = host;
  const protocol = { ...given.protocol, limits: { ...given.protocol.limits, checks: host.checkLimit } };

  const home = signalboxHome(host.env);
  const setup: Setup = {
    protocol,
    options: given.options,
    base: given.base,
    root: repository.root,
    home,
    signingKey: signingKeyOf(home),
    executables: { coder: executableOf(protocol.coder, host.env), judge: null },
    hooksFolder: dirname(host.hookPath),
    preCommitHook: given.preCommitHook && executable(host.hookPath),
    signCommits: false,
  };
  return createResources({
    ...{ ...step, repository, setup, pool, checks },
    environment: jobEnvironment(repository, protocol, host.env),
    gitEnv: FLEET_AUTHOR,
    wake: null,
    privateEnv: host.env,
    log: (lines) => stepLog.log(lines),
    note: (text) => void stepLog.notes.add(onWorker(host, text)),
    spend: (usage) => void stepLog.usage.push(usage),
  });
}
