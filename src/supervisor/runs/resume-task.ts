import type { Untimed } from '../../../machines/messages.js';
import { hasTask } from '../../../machines/plan/rules.js';
import { isResting } from '../../../machines/step.js';
import { currentJob } from '../../../machines/task/context.js';
import type { EventOf } from '../../../machines/task/events.js';
import { runStartedBy } from '../../../machines/task/moves.js';
import type { Caller } from '../../submission/caller.js';
import type { Runtime } from '../runtime.js';
import { startJob } from './start-job.js';

type Resumption = Untimed<EventOf<'retry' | 'land' | 'authorize'>>;
type WithoutJob<Event> = Event extends unknown ? Omit<Event, 'jobId'> : never;

/** The job that a task's new run goes under, if it is in a plan. A plan that stands still gets a new one. */
function planJobFor(runtime: Runtime, caller: Caller, name: string, taskId: string): string | null {
  const { snapshot } = runtime.engine.existing('plan', name).document;
  const { jobs, version } = snapshot.context;
  if (!hasTask(snapshot.context, taskId)) return null;
  if (!isResting('plan', snapshot)) return jobs.at(-1) ?? null;
  return startJob(runtime, {
    kind: 'plan',
    subject: name,
    title: version?.title ?? name,
    caller,
    resumes: jobs.at(-1),
  });
}

/** Sends a task an event that may start a new run. Gives that run's job, or null if the event starts none. */
export function resumeTask(
  runtime: Runtime,
  caller: Caller,
  taskId: string,
  asked: WithoutJob<Resumption>,
): string | null {
  const { engine } = runtime;
  const { snapshot } = engine.existing('task', taskId).document;
  const destination = runStartedBy(snapshot, { ...asked, jobId: '', at: Date.now() });
  if (!destination) {
    engine.demand('task', taskId, { ...asked, jobId: '' });
    return null;
  }

  const task = snapshot.context;
  const plan = task.identity.plan && engine.find('plan', task.identity.plan.name)?.id;
  const planJob = plan ? planJobFor(runtime, caller, plan, taskId) : null;
  const jobId = startJob(runtime, {
    kind: 'task',
    subject: taskId,
    title: ('version' in asked ? asked : task).version.title,
    caller,
    parent: planJob ? engine.context('job', planJob) : null,
    resumes: currentJob(task),
  });
  // The task goes first, or its plan would find nothing running and stop again at once.
  engine.demand('task', taskId, { ...asked, jobId });
  if (plan) engine.demand('plan', plan, { type: 'carry_on', jobId: planJob ?? '', taskId, destination });
  runtime.logins.forget();
  return jobId;
}
