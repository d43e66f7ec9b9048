import type { JobContext } from '../../machines/job/context.js';
import type { Kind } from '../../machines/messages.js';
import { Git } from '../git/git.js';
import type { Setup } from '../store/blobs.js';
import { jobLogPath } from '../store/paths.js';
import type { FrozenEnv } from '../system/environment.js';
import type { Env } from '../system/home.js';
import { appendLog } from '../system/log-file.js';
import { checkoutExecutor } from '../work/checkout-executor.js';
import type { Executor } from '../work/executor.js';
import { localExecutor } from '../work/local-executor.js';
import { createResources, gitWith, type Resources } from '../work/resources.js';
import { openFleet } from './fleet.js';
import type { EffectRun, EffectRuntime } from './runtime.js';

/** A job, its parent, and so on up. */
export function lineage({ engine }: EffectRuntime, jobId: string): JobContext[] {
  const jobs: JobContext[] = [];
  for (let id: string | null = jobId; id; id = jobs.at(-1)?.parentId ?? null) jobs.push(engine.context('job', id));
  return jobs;
}

/** The submitter's whole environment; after a crash, that of whoever restarted the supervisor. */
export function privateEnv(runtime: EffectRuntime, jobs: JobContext[]): Env {
  return jobs.map(({ id }) => runtime.environments.get(id)).find(Boolean) ?? process.env;
}

/** Marks the engine's git processes, so that after a crash the next supervisor can find those that still run. */
const gitMark = ({ commonDir }: EffectRuntime): Env => ({ SIGNALBOX_CHILD: commonDir });

export const jobGit = (runtime: EffectRuntime, environment: FrozenEnv): Git =>
  gitWith(runtime.commonDir, environment, gitMark(runtime));

/** Resources for work outside a job, which has no log. `whole` is the submitter's environment, secrets included. */
export function resourcesWithoutJob(
  { runtime, dir, signal, usage }: Pick<EffectRun<Kind>, 'runtime' | 'dir' | 'signal' | 'usage'>,
  setup: Setup,
  environment: FrozenEnv,
  whole: Env,
): Resources {
  const { commonDir, stateDir, pool, checks, wake } = runtime;
  return createResources({
    ...{ dir, signal, setup, pool, checks, wake, environment },
    repository: { root: setup.root, commonDir, stateDir },
    gitEnv: gitMark(runtime),
    priority: 0,
    privateEnv: whole,
    log: () => undefined,
    note: () => undefined,
    spend: (spent) => void usage.push(spent),
  });
}

/** The resources of an effect that runs for a job. `label` prefixes its lines in the logs of the parent jobs. */
export function resourcesOf(
  run: EffectRun<Kind>,
  jobId: string,
  setup: Setup,
  { label, ...overrides }: Partial<Resources> & { label?: string } = {},
): Resources {
  const { runtime } = run;
  const { engine, stateDir } = runtime;
  const jobs = lineage(runtime, jobId);
  const environment = engine.store.blob('environment', engine.context('job', jobId).origin.environment);
  return {
    ...resourcesWithoutJob(run, setup, environment, privateEnv(runtime, jobs)),
    log(lines) {
      const labelled = label ? lines.map((line) => `[${label}] ${line}`) : lines;
      for (const { id } of jobs) appendLog(jobLogPath(stateDir, id), id === jobId ? lines : labelled);
    },
    ...overrides,
  };
}

export async function executorFor(resources: Resources, isolated = true): Promise<Executor> {
  const { fleet, coder } = resources.setup.protocol;
  if (fleet && !isolated)
    resources.note('--no-isolation works in this checkout, so the task ran here and not on the fleet.');
  if (!isolated) return checkoutExecutor;
  if (!fleet) return localExecutor;
  const executor = await openFleet(fleet, resources.privateEnv);
  // An outside worker edits a worktree on this machine, so only the checks go to the fleet.
  return coder.agent === 'external' ? { ...localExecutor, check: executor.check } : executor;
}
