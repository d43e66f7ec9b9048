import { commandLine } from '../../machines/moves.js';
import type { Account } from '../../machines/plan/context.js';
import type { Proposal } from '../../machines/task/parts.js';
import { request } from '../supervisor/process/socket-client.js';
import { Refusal } from '../system/errors.js';
import type { Context } from './context.js';
import { jobView } from './jobs.js';
import { getPlan } from './plans.js';
import { find, load, resolveId } from './records.js';
import { taskSummary } from './tasks.js';
import type { JobView } from './views/job.js';
import type { PlanView } from './views/plan.js';
import type { PruneView } from './views/repository.js';
import type { ProposedView, TaskSummary } from './views/task.js';
import { waitForJob, type Waiting } from './wait.js';

/** Cancels a job and waits until it has stopped. A job that has ended stays as it is. */
export async function cancelJob(context: Context, id: string, waiting?: Waiting): Promise<JobView> {
  const job = find(context, 'job', id);
  if (job.snapshot.context.outcome) return jobView(context, job);
  await request(context.repository, 'cancel', { jobId: job.snapshot.context.id });
  return waitForJob(context, job.snapshot.context.id, waiting);
}

export async function abandonTask(context: Context, id: string): Promise<TaskSummary> {
  const taskId = resolveId(context, 'task', id);
  await request(context.repository, 'abandon', { taskId });
  return taskSummary(context, load(context, 'task', taskId));
}

/** Stores a recommendation for the person who decides. It changes no status. */
export async function proposeDecision(context: Context, id: string, proposal: Proposal): Promise<ProposedView> {
  const taskId = resolveId(context, 'task', id);
  await request(context.repository, 'propose', { taskId, proposal });
  const { next } = taskSummary(context, load(context, 'task', taskId));
  return { task_id: taskId, status: 'pending', command: commandLine('authorize', taskId), next };
}

/** Stores an operator's account of a plan's task, beside the status that the engine gives it. */
export async function recordAccount(context: Context, plan: string, account: Omit<Account, 'at'>): Promise<PlanView> {
  const { plan_name, tasks } = await getPlan(context, plan);
  const task = tasks.find(({ name, task_id }) => [name, task_id].includes(account.task))?.name;
  if (!task) {
    const message = `The plan ${plan_name} has no task ${JSON.stringify(account.task.slice(0, 100))}.`;
    throw new Refusal('task_not_found', message, `Its tasks are: ${tasks.map(({ name }) => name).join(', ')}.`);
  }
  await request(context.repository, 'record_account', { plan: plan_name, account: { ...account, task } });
  return getPlan(context, plan);
}

export function prune({ repository }: Context): Promise<PruneView> {
  return request(repository, 'prune', {});
}
