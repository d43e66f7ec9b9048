import { dirname } from 'node:path';
import { executable } from '../../git/inspect.js';
import type { Setup } from '../../store/blobs.js';
import { signalboxHome } from '../../system/home.js';
import { executableOf, jobEnvironment, signingKeyOf } from '../../work/environment.js';
import { createResources, type Resources } from '../../work/resources.js';
import { COURIER } from '../remote.js';
import type { Feed } from './feed.js';
import { onWorker, type Site } from './site.js';

/** The supervisor's rules, with this machine's paths, programs, environment and logins. */
export function workerResources(
  site: Site,
  given: Setup,
  step: Pick<Resources, 'dir' | 'signal' | 'priority'>,
  feed: Feed,
): Resources {
  const { repository, pool, checks } = site;
  const protocol = { ...given.protocol, limits: { ...given.protocol.limits, checks: site.checkLimit } };

  const home = signalboxHome(site.env);
  const setup: Setup = {
    protocol,
    options: given.options,
    base: given.base,
    root: repository.root,
    home,
    signingKey: signingKeyOf(home),
    executables: { coder: executableOf(protocol.coder, site.env), judge: null },
    hooksFolder: dirname(site.hookPath),
    preCommitHook: given.preCommitHook && executable(site.hookPath),
    signCommits: false,
  };
  return createResources({
    ...{ ...step, repository, setup, pool, checks },
    environment: jobEnvironment(repository, protocol, site.env),
    gitEnv: COURIER,
    wake: null,
    privateEnv: site.env,
    log: (lines) => feed.log(lines),
    note: (text) => void feed.notes.add(onWorker(site, text)),
    spend: (usage) => void feed.usage.push(usage),
  });
}
