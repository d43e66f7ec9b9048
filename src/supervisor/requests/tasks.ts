import { newTask, type TaskContext } from '../../../machines/task/context.js';
import type { TaskVersion } from '../../../machines/task/parts.js';
import type { FrozenTask } from '../../store/blobs.js';
import { bindingOf } from '../../submission/fingerprints.js';
import { storeVersion } from '../../submission/versions.js';
import { Refusal } from '../../system/errors.js';
import { resumeTask } from '../runs/resume-task.js';
import { startJob } from '../runs/start-job.js';
import type { Runtime } from '../runtime.js';
import type { Handler } from './handler.js';
import type { Accepted } from './types.js';

export const runTask: Handler<'run_task'> =
  (runtime, { caller, task }) =>
  () => {
    const { engine } = runtime;
    const version = storeVersion(engine.store, task);
    const id = engine.store.newId('task');
    const jobId = startJob(runtime, { kind: 'task', subject: id, title: task.title, caller });
    engine.create('task', id, newTask({ id, jobId, version, by: caller.by, at: Date.now() }));
    return { jobId };
  };

/** Stores the next version of a task. Its plan may have moved to another target since it last ran. */
function nextVersion({ engine }: Runtime, taskId: string, task: FrozenTask): TaskVersion {
  const target = task.plan && engine.find('plan', task.plan.name)?.document.snapshot.context.version?.target;
  const moved = task.plan && target ? { ...task, plan: { ...task.plan, target } } : task;
  return storeVersion(engine.store, moved, engine.existing('task', taskId).document.snapshot.context.version);
}

function started(jobId: string | null): Accepted {
  if (jobId === null) throw new Error('The task accepted the request, but began no run.');
  return { jobId };
}

export const retry: Handler<'retry'> =
  (runtime, { caller, taskId, task, ...options }) =>
  () => {
    const version = nextVersion(runtime, taskId, task);
    return started(resumeTask(runtime, caller, taskId, { type: 'retry', version, by: caller.by, ...options }));
  };

export const landTask: Handler<'land_task'> =
  (runtime, { caller, taskId, task }) =>
  () => {
    const version = nextVersion(runtime, taskId, task);
    return started(resumeTask(runtime, caller, taskId, { type: 'land', version, by: caller.by }));
  };

export const authorize: Handler<'authorize'> = async (runtime, { caller, decision }) => {
  const { engine } = runtime;
  const { task_id: taskId } = decision;
  const task = (): TaskContext => engine.existing('task', taskId).document.snapshot.context;
  // The key that counts is that of whoever submitted the task, not one that the caller points to.
  const { home } = engine.store.blob('task', task().version.blob).setup;
  const [{ verifyDecision }, { loadUserConfig }] = await Promise.all([
    import('../../submission/signing/decisions.js'),
    import('../../config/user.js'),
  ]);
  const genuine = await verifyDecision(decision, home, loadUserConfig(home));

  return () => {
    const binding = bindingOf(task());
    // The machine's own refusal says more than those below. Any refusal takes the step back.
    const jobId = resumeTask(runtime, caller, taskId, { type: 'authorize', decision: decision.decision });
    const about = { task: taskId };
    if (!genuine)
      throw new Refusal(
        'bad_signature',
        'The decision is not signed with your key.',
        `Sign it with the key of ${home}.`,
        about,
      );
    if (decision.binding !== binding)
      throw new Refusal(
        'stale_decision',
        'The decision was made for another spec, tree or verdict.',
        'Run authorize again.',
        about,
      );
    engine.store.audit('task', taskId, 'authorized', { data: decision });
    return { jobId };
  };
};

export const propose: Handler<'propose'> =
  ({ engine }, { taskId, proposal }) =>
  () => {
    engine.demand('task', taskId, { type: 'propose', proposal });
    return null;
  };

export const abandon: Handler<'abandon'> =
  ({ engine }, { taskId }) =>
  () => {
    engine.demand('task', taskId, { type: 'abandon' });
    return null;
  };
