import type { Untimed } from '../../../machines/messages.js';
import { deliversTo } from '../../../machines/plan/rules.js';
import { currentJob, newTask, type TaskEvent } from '../../../machines/task/context.js';
import { whyRefused, type Action } from '../../../machines/task/moves.js';
import type { Runtime } from '../../effects/runtime.js';
import type { FrozenTask } from '../../store/frozen.js';
import { bindingOf, versionOf } from '../../submission/versions.js';
import { digest } from '../../system/digest.js';
import { Refusal } from '../../system/errors.js';
import type { Actor } from '../engine.js';
import { startJob } from '../jobs.js';
import { existing, type Handler } from './handler.js';
import type { Caller } from './types.js';

function accepted(runtime: Runtime, taskId: string, action: Action, event: Untimed<TaskEvent>): Actor<'task'> {
  const task = existing(runtime, 'task', taskId);
  if (runtime.engine.accepts(task, event)) return task;
  const { code, message, hint } = whyRefused(task.document.snapshot, action, Date.now());
  throw new Refusal(code, message, hint, { task: taskId });
}

/** Starts a new run of a task under a new job. If it is part of a plan that stands still, the plan carries on. */
function resume(
  runtime: Runtime,
  caller: Caller,
  taskId: string,
  action: Action,
  event: (jobId: string) => Untimed<TaskEvent>,
): { jobId: string } {
  const { engine } = runtime;
  const move = event('');
  const task = accepted(runtime, taskId, action, move).document.snapshot.context;
  const found = task.plan && engine.find('plan', task.plan.name);
  const plan = found?.document.snapshot.context.nodes.some((node) => node.task?.taskId === taskId) ? found : null;
  const standsStill = plan?.traits.resting ?? false;
  if (plan && !standsStill && plan.document.snapshot.value !== 'running') {
    throw new Refusal('plan_busy', `The plan ${plan.id} is starting or stopping.`, 'Try again in a moment.', {
      plan: plan.id,
    });
  }

  const { jobs = [], version = null } = plan?.document.snapshot.context ?? {};
  const planJob =
    plan && standsStill
      ? startJob(runtime, {
          kind: 'plan',
          subject: plan.id,
          title: version?.title ?? plan.id,
          caller,
          resumes: jobs.at(-1),
        })
      : jobs.at(-1);
  const parent = planJob ? engine.context('job', planJob) : null;
  const jobId = startJob(runtime, {
    kind: 'task',
    subject: taskId,
    title: (move.type === 'retry' ? move : task).version.title,
    caller,
    parent,
    resumes: currentJob(task),
  });
  runtime.logins.forget();
  engine.send('task', taskId, event(jobId));
  if (plan && planJob && standsStill) engine.send('plan', plan.id, { type: 'carry_on', jobId: planJob });
  return { jobId };
}

export const runTask: Handler<'run_task'> =
  (runtime, { caller, task }) =>
  () => {
    const { engine } = runtime;
    const version = versionOf(task, engine.store.putBlob(task));
    const id = engine.store.newId('task');
    const jobId = startJob(runtime, { kind: 'task', subject: id, title: task.title, caller });
    engine.create('task', id, newTask({ id, jobId, version, at: Date.now() }));
    return { jobId };
  };

/** A plan may have moved to another target since its task last ran. */
function onPlansTarget({ engine }: Runtime, task: FrozenTask): FrozenTask {
  const version = task.plan && engine.find('plan', task.plan.name)?.document.snapshot.context.version;
  if (!task.plan || !version) return task;
  const moved = { ...task, plan: { ...task.plan, target: version.target } };
  if (deliversTo(version, versionOf(moved, ''))) return moved;
  const message = `The plan ${task.plan.name} builds on ${version.target}, and this retry would deliver elsewhere.`;
  const hint = 'Keep its base and delivery, or first run the plan again with the new ones.';
  throw new Refusal('target_changed', message, hint, { plan: task.plan.name });
}

export const retry: Handler<'retry'> =
  (runtime, { caller, taskId, task: asked, ...options }) =>
  () => {
    const task = onPlansTarget(runtime, asked);
    const version = versionOf(task, digest(task));
    const answer = resume(runtime, caller, taskId, 'retry', (jobId) => ({
      type: 'retry',
      jobId,
      version,
      via: caller.via,
      ...options,
    }));
    runtime.engine.store.putBlob(task);
    return answer;
  };

export const landTask: Handler<'land_task'> =
  (runtime, { caller, taskId, task }) =>
  () => {
    const version = versionOf(task, digest(task));
    const answer = resume(runtime, caller, taskId, 'land', (jobId) => ({
      type: 'land',
      jobId,
      version,
      via: caller.via,
    }));
    runtime.engine.store.putBlob(task);
    return answer;
  };

export const authorize: Handler<'authorize'> = async (runtime, { caller, decision }) => {
  const { engine } = runtime;
  const { task_id: taskId } = decision;
  const event = (jobId: string): Untimed<TaskEvent> => ({ type: 'authorize', decision: decision.decision, jobId });
  // The key that counts is that of whoever submitted the task, not one that the caller points to.
  const { home } = engine.store.blob<FrozenTask>(
    existing(runtime, 'task', taskId).document.snapshot.context.version.blob,
  ).setup;
  const [{ verifyDecision }, { loadUserConfig }] = await Promise.all([
    import('../../submission/signing/decisions.js'),
    import('../../config/user.js'),
  ]);
  const genuine = await verifyDecision(decision, home, loadUserConfig(home));

  return () => {
    const { context } = accepted(runtime, taskId, 'authorize', event('')).document.snapshot;
    if (!genuine)
      throw new Refusal(
        'bad_signature',
        'The decision is not signed with your key.',
        `Sign it with the key of ${home}.`,
        { task: taskId },
      );
    if (decision.binding !== bindingOf(context)) {
      throw new Refusal(
        'stale_decision',
        'The decision was made for another spec, tree or verdict.',
        'Run authorize again.',
        { task: taskId },
      );
    }
    const resumes = decision.decision === 'proceed' && context.halt !== null;
    const answer = resumes
      ? resume(runtime, caller, taskId, 'authorize', event)
      : (engine.send('task', taskId, event('')), { jobId: null });
    engine.store.audit('task', taskId, 'authorized', { data: decision });
    return answer;
  };
};

export const propose: Handler<'propose'> =
  (runtime, { taskId, proposal }) =>
  () => {
    accepted(runtime, taskId, 'propose', { type: 'propose', proposal });
    runtime.engine.send('task', taskId, { type: 'propose', proposal });
    return null;
  };

export const abandon: Handler<'abandon'> =
  (runtime, { taskId }) =>
  () => {
    accepted(runtime, taskId, 'abandon', { type: 'abandon' });
    runtime.engine.send('task', taskId, { type: 'abandon' });
    return null;
  };
