import type { JobContext } from '../../machines/job/chart.js';
import type { Kind } from '../../machines/messages.js';
import { currentJob } from '../../machines/task/context.js';
import { Git } from '../git/git.js';
import type { FrozenTask, Setup } from '../store/frozen.js';
import { jobLogPath } from '../store/paths.js';
import { supervisorProgram } from '../supervisor/process/program.js';
import { NON_INTERACTIVE, type FrozenEnv } from '../system/environment.js';
import { FaultError } from '../system/errors.js';
import type { Env } from '../system/home.js';
import { appendLog } from '../system/log-file.js';
import { checkoutExecutor } from '../work/checkout-executor.js';
import type { Executor } from '../work/executor.js';
import { localExecutor } from '../work/local-executor.js';
import { redactorOf } from '../work/own-secrets.js';
import type { Resources } from '../work/resources.js';
import { openFleet } from './fleet.js';
import type { EffectRun, Runtime } from './runtime.js';

/** A job, its parent, and so on up. */
export function lineage({ engine }: Runtime, jobId: string): JobContext[] {
  const jobs: JobContext[] = [];
  for (let id: string | null = jobId; id; id = jobs.at(-1)?.parentId ?? null) jobs.push(engine.context('job', id));
  return jobs;
}

/** The submitter's whole environment; after a crash, that of whoever restarted the supervisor. */
export function privateEnv(runtime: Runtime, jobs: JobContext[]): Env {
  return jobs.map(({ id }) => runtime.environments.get(id)).find(Boolean) ?? process.env;
}

export function jobGit({ engine, commonDir }: Runtime, environment: string): Git {
  return new Git(commonDir, {
    ...engine.store.blob<FrozenEnv>(environment).values,
    ...NON_INTERACTIVE,
    GIT_DIR: commonDir,
    // By this the next supervisor finds a git that has outlived its own.
    SIGNALBOX_CHILD: commonDir,
  });
}

/** A scope with no job, and so with no log. `environment` is a blob, and `whole` has its secrets. */
export function resourcesWithoutJob(
  run: Pick<EffectRun<Kind>, 'runtime' | 'dir' | 'signal' | 'usage'>,
  setup: Setup,
  environment: string,
  whole: Env,
): Resources {
  const { runtime, dir, signal } = run;
  const { engine, commonDir, stateDir, pool, checks } = runtime;
  const { values, secrets } = engine.store.blob<FrozenEnv>(environment);
  const secretValue = (name: string): [string, string] => {
    const value = whole[name];
    if (value !== undefined) return [name, value];
    throw new FaultError(
      'secret_missing',
      `The supervisor was restarted without ${name}, whose value is never stored. Retry from a shell that has it.`,
    );
  };
  const redactor = (): ((text: string) => string) => redactorOf(setup, secrets, whole);
  return {
    ...{ dir, signal, setup, pool, checks, redactor },
    repository: { root: setup.root, commonDir, stateDir },
    git: jobGit(runtime, environment),
    priority: 0,
    privateEnv: whole,
    wake: { program: supervisorProgram(), commonDir },
    env(agent) {
      const passed = secrets.filter((name) => setup.protocol.env.includes(name) || agent?.ownsVariable(name));
      return { ...values, ...NON_INTERACTIVE, ...Object.fromEntries(passed.map(secretValue)) };
    },
    log: () => undefined,
    note: () => undefined,
    spend: (usage) => void run.usage.push(usage),
  };
}

export function resourcesOf(
  run: EffectRun<Kind>,
  jobId: string,
  setup: Setup,
  { label, ...overrides }: Partial<Resources> & { label?: string } = {},
): Resources {
  const { runtime } = run;
  const { engine, stateDir } = runtime;
  const jobs = lineage(runtime, jobId);
  return {
    ...resourcesWithoutJob(run, setup, engine.context('job', jobId).origin.environment, privateEnv(runtime, jobs)),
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
  // Whoever claims a task gets a worktree on this machine.
  return coder.agent === 'external' ? { ...localExecutor, check: executor.check } : executor;
}

export interface TaskTools {
  task: FrozenTask;
  resources: Resources;
  executor: Executor;
}

export async function toolsOf(run: EffectRun<'task'>): Promise<TaskTools> {
  const { engine } = run.runtime;
  const task = engine.store.blob<FrozenTask>(run.context.version.blob);
  const note = (text: string): void => {
    if (!engine.context('task', run.id).notes.includes(text))
      engine.send('task', run.id, { type: 'noted', note: text });
  };
  const resources = resourcesOf(run, currentJob(run.context), task.setup, {
    label: task.plan?.task,
    priority: run.context.plan?.rank ?? 1,
    note,
  });
  return { task, resources, executor: await executorFor(resources, task.isolated) };
}
