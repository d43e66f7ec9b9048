import { audit, tell, type Message } from '../messages.js';
import type { Update } from '../naming.js';
import type { Outline, PlanContext, PlanEvent, PlanNode, TaskReport } from './context.js';
import { nodeStatus, ranks, startable } from './schedule.js';

type PlanUpdate = Update<Partial<PlanContext>>;

export function newRun(plan: PlanContext, jobId: string): Partial<PlanContext> {
  return { jobs: [...plan.jobs, jobId], cargo: null, delivery: null, bounce: null, halt: null };
}

/** An open escalation outlives edits and resets. */
export const awaitsPerson = (node: PlanNode | undefined): boolean => node?.task?.escalated ?? false;

/** False for a task that an edit or a reset has taken out of the plan. */
export const hasTask = ({ nodes }: PlanContext, taskId: string): boolean =>
  nodes.some(({ task }) => task?.taskId === taskId);

function isDue(old: PlanNode, digest: string): boolean {
  if (!old.task) return true;
  if (awaitsPerson(old) || old.task.busy) return false;
  return old.ranAs !== digest || (old.task.status !== 'completed' && old.task.status !== 'blocked');
}

/** The tasks that are blocked, and that running the plan as it is now would leave so. */
export function staysBlocked(plan: PlanContext, outline: Outline[]): string[] {
  const digests = new Map(outline.map(({ name, digest }) => [name, digest]));
  return plan.nodes.flatMap((node) => {
    const digest = digests.get(node.name);
    return digest && node.task?.status === 'blocked' && !isDue(node, digest) ? node.name : [];
  });
}

/** Archives the tasks that were deleted from the plan's file, unless their work is on the base. */
function dropDeleted({ nodes }: PlanContext, outline: Outline[]): Message[] {
  const names = new Set(outline.map(({ name }) => name));
  const deleted = nodes.flatMap(({ name, task }) => (task && !task.landed && !names.has(name) ? task : []));
  if (deleted.length === 0) return [];
  return [
    audit('plan_tasks_dropped', { tasks: deleted.map(({ taskId }) => taskId) }),
    ...deleted.map(({ taskId, status }) =>
      tell('task', taskId, { type: status === 'completed' ? 'dropped' : 'abandon' }),
    ),
  ];
}

/** Merges the plan's file into what earlier runs left. */
export function resume(plan: PlanContext, event: Extract<PlanEvent, { type: 'run' }>): PlanUpdate {
  const known = new Map(plan.nodes.map((node) => [node.name, node]));
  const rank = ranks(event.outline);
  const nodes = event.outline.map((outline, index): PlanNode => {
    const old = known.get(outline.name);
    const placed = { ...outline, rank: rank[index] ?? 1 };
    if (old && (!event.reset || awaitsPerson(old))) return { ...old, ...placed, due: isDue(old, outline.digest) };
    // Red criteria from before an edit prove nothing of the new ones, unless the task was finished under them.
    const sameProof = old?.task?.status === 'completed' || (old?.ranAs ?? old?.digest) === outline.digest;
    const redUnder = old && sameProof ? (old.task?.redUnder ?? old.redUnder) : [];
    return { ...placed, ranAs: null, due: true, task: null, redUnder };
  });
  const set = { ...newRun(plan, event.jobId), version: event.version, nodes };
  const dropped = dropDeleted(plan, event.outline);
  if (!event.reset) return { set, say: dropped };

  const unlanded = plan.nodes.flatMap((node) => (node.task && !awaitsPerson(node) ? node.task.taskId : []));
  return {
    set: { ...set, accounts: [], since: undefined, archived: [...plan.archived, ...plan.jobs.slice(-1)] },
    say: [
      ...dropped,
      audit('plan_reset', { tasks: unlanded }),
      ...unlanded.map((id) => tell('task', id, { type: 'abandon' })),
    ],
  };
}

export function takeReport(plan: PlanContext, name: string, task: TaskReport, started: boolean): PlanUpdate {
  const nodes = plan.nodes.map((node) => {
    // A task from before a reset may still speak; it is no longer this node's.
    if (node.name !== name || (!started && node.task?.taskId !== task.taskId)) return node;
    // A task that was edited while it waited for a decision finishes as its old version. The new one then runs.
    const outdated = task.status === 'completed' && node.ranAs !== node.digest;
    return {
      ...node,
      task,
      due: !started && (outdated || (node.due && !task.busy)),
      ranAs: started ? node.digest : node.ranAs,
      undone: task.busy ? undefined : node.undone,
    };
  });
  return { set: { nodes } };
}

export function toStart(plan: PlanContext): string[] {
  return startable(plan.nodes, plan.version?.concurrency ?? 1).map(({ name }) => name);
}

export const isBusy = (plan: PlanContext): boolean => plan.nodes.some((node) => node.task?.busy);

export const allComplete = (plan: PlanContext): boolean => plan.nodes.every((node) => nodeStatus(node) === 'completed');

/** Some task is blocked, errored or never ran. */
export const hasFailure = (plan: PlanContext): boolean =>
  plan.nodes.some((node) => nodeStatus(node) !== 'completed' && nodeStatus(node) !== 'unmerged');

/** The tasks whose work is on the target. */
export const deliveredTasks = (plan: PlanContext): string[] =>
  plan.nodes.flatMap(({ task }) => (task?.status === 'completed' ? task.taskId : []));

/** What a person must sign before the integration branch may reach the base. */
export const unsignedReviews = (plan: PlanContext): string[] =>
  plan.nodes.flatMap(({ name, task }) =>
    task && !task.landed ? task.pendingReview.map((why) => `${name}: ${why}`) : [],
  );

/** A task that was retried while the cargo was on the train is not in it. */
export function allInCargo(plan: PlanContext): boolean {
  const aboard = new Set(plan.cargo?.tasks);
  return allComplete(plan) && deliveredTasks(plan).every((id) => aboard.has(id));
}

export const allOnBase = (plan: PlanContext): boolean =>
  allComplete(plan) && plan.nodes.every((node) => node.task?.landed);

export function keepAccount(plan: PlanContext, { account, at }: Extract<PlanEvent, { type: 'account' }>): PlanUpdate {
  const others = plan.accounts.filter(({ task }) => task !== account.task);
  return { set: { accounts: [...others, { ...account, at }] }, say: [audit('task_status_recorded', account)] };
}

/** Tells each task whose work has now reached the base. */
export const integrate = (tasks: string[], commits: Record<string, string> = {}): Message[] =>
  tasks.map((id) => tell('task', id, { type: 'integrated', commit: commits[id] }));
