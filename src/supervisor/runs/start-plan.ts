import type { JobContext } from '../../../machines/job/context.js';
import { newPlan, type PlanVersion } from '../../../machines/plan/context.js';
import { jobUnderWay } from '../../../machines/plan/refusals.js';
import type { FrozenPlan } from '../../store/blobs.js';
import type { Caller } from '../../submission/caller.js';
import { outlineOf } from '../../submission/versions.js';
import type { Runtime } from '../runtime.js';
import { startJob } from './start-job.js';

export interface PlanRun {
  frozen: FrozenPlan;
  target: string;
  reset: boolean;
  caller?: Caller;
  /** The job of the queue that runs it. */
  parent?: JobContext;
}

/** Runs or resumes a plan and returns its job. Asking for the run that is under way gets that run's job. */
export function startPlan(runtime: Runtime, { frozen, target, reset, caller, parent }: PlanRun): string {
  const { engine } = runtime;
  const { name, path, plan, setup } = frozen;
  const { snapshot } = (engine.find('plan', name) ?? engine.create('plan', name, newPlan(name))).document;
  const title = plan.title || name;
  const version: PlanVersion = {
    blob: engine.store.putBlob('plan', frozen, snapshot.context.version?.blob),
    ...{ title, path, target },
    base: setup.base,
    delivery: setup.protocol.delivery,
    concurrency: setup.protocol.limits.concurrency,
    queue: parent?.subject,
  };
  const underWay = jobUnderWay(snapshot, version, reset);
  if (underWay) return underWay;

  const resumes = snapshot.context.jobs.at(-1);
  const jobId = startJob(runtime, { kind: 'plan', subject: name, title, caller, parent, resumes });
  engine.demand('plan', name, { type: 'run', jobId, version, outline: outlineOf(frozen), reset });
  if (resumes) runtime.logins.forget();
  return jobId;
}

/** The plan's start and the queue's note of it are saved together. */
export function startQueuedPlan(runtime: Runtime, name: string, frozen: FrozenPlan): void {
  const { engine } = runtime;
  const { jobs, run } = engine.context('queue', name);
  if (!run) throw new Error(`The queue ${name} is not running.`);
  engine.atomically(() => {
    const parent = engine.context('job', jobs.at(-1) ?? '');
    const jobId = startPlan(runtime, { frozen, target: run.target, reset: false, parent });
    engine.demand('queue', name, { type: 'plan.started', plan: frozen.name, jobId });
  });
}
