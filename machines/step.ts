import { transition, type AnyMachineSnapshot, type AnyStateMachine, type StateValue } from 'xstate';
import { jobMachine } from './job/chart.js';
import type { JobContext } from './job/context.js';
import { tell, type Events, type Kind, type Message } from './messages.js';
import type { Outcome } from './outcome.js';
import { planMachine } from './plan/chart.js';
import type { PlanContext } from './plan/context.js';
import { planOutcome } from './plan/outcome.js';
import { allComplete } from './plan/rules.js';
import { queueMachine } from './queue/chart.js';
import type { QueueContext } from './queue/context.js';
import { queueOutcome } from './queue/outcome.js';
import { stateName, traitsOf, type Standing } from './states.js';
import { taskMachine } from './task/chart.js';
import { currentJob, type TaskContext } from './task/context.js';
import { taskOutcome, taskReport } from './task/outcome.js';
import { trainMachine } from './train/chart.js';
import type { TrainContext } from './train/context.js';

export interface Contexts {
  job: JobContext;
  task: TaskContext;
  train: TrainContext;
  plan: PlanContext;
  queue: QueueContext;
}

export const machines: Record<Kind, AnyStateMachine> = {
  job: jobMachine,
  task: taskMachine,
  train: trainMachine,
  plan: planMachine,
  queue: queueMachine,
};

/** A snapshot as it is stored. */
export interface Snapshot<K extends Kind = Kind> {
  value: StateValue;
  context: Contexts[K];
}

/** Reads other machines, for an answer that speaks of several. Null stands for a record that cannot be read. */
export interface Records {
  read<K extends Kind>(kind: K, id: string): Snapshot<K> | null;
  now: number;
}

export function standing<K extends Kind>({ value, context }: Snapshot<K>): Standing<Contexts[K]> {
  return { state: stateName(value), context };
}

function restore(kind: Kind, { value, context }: Snapshot): AnyMachineSnapshot {
  return machines[kind].resolveState({ value, context }) as AnyMachineSnapshot;
}

export function initial<K extends Kind>(kind: K, context: Contexts[K]): Snapshot<K> {
  return { value: machines[kind].config.initial as string, context };
}

export function accepts<K extends Kind>(kind: K, snapshot: Snapshot<K>, event: Events[K]): boolean {
  return restore(kind, snapshot).can(event);
}

/** What the runtime needs to know of a state. */
export function traits(kind: Kind, { value }: Snapshot): { effect: string | null; resting: boolean; slot: boolean } {
  const { effect = null, tags } = traitsOf(machines[kind], stateName(value)) ?? {};
  return { effect, resting: tags?.has('resting') ?? false, slot: tags?.has('slot') ?? false };
}

export const isResting = (kind: Kind, snapshot: Snapshot): boolean => traits(kind, snapshot).resting;

/** The jobs that have run a task, a plan or a queue. The latest is last. */
export const jobsOf = (context: Contexts[JobContext['kind']]): string[] =>
  'identity' in context ? context.identity.jobs : context.jobs;

export interface StepResult<K extends Kind> {
  snapshot: Snapshot<K>;
  messages: Message[];
  /** A state was entered, if only the same one again, so its effect starts afresh. */
  entered: boolean;
}

/** One pure step. Null when the state does not accept the event. */
export function step<K extends Kind>(kind: K, before: Snapshot<K>, event: Events[K]): StepResult<K> | null {
  const live = restore(kind, before);
  if (!live.can(event)) return null;
  const machine: AnyStateMachine = machines[kind];
  const targeted = machine.getTransitionData(live, event).some(({ target }) => target !== undefined);
  const [next, actions] = transition(machine, live, event) as unknown as [
    Snapshot<K>,
    { params: { event: Message } }[],
  ];
  const snapshot = { value: next.value, context: next.context };
  return {
    snapshot,
    messages: [...actions.map(({ params }) => params.event), ...reports(kind, before, snapshot)],
    entered: targeted || stateName(before.value) !== stateName(snapshot.value),
  };
}

/** Tasks, plans and queues keep their job up to date, and so do tasks their plan and plans their queue. */
function reports(kind: Kind, before: Snapshot, after: Snapshot): Message[] {
  if (kind === 'plan' || kind === 'queue') {
    const [was, jobId] = [before, after].map(({ context }) => (context as PlanContext | QueueContext).jobs.at(-1));
    if (!jobId || (was === jobId && stateName(before.value) === stateName(after.value))) return [];
    if (kind === 'queue') return toJob(jobId, queueOutcome(standing(after as Snapshot<'queue'>)));
    const plan = standing(after as Snapshot<'plan'>);
    const outcome = planOutcome(plan);
    return [...toJob(jobId, outcome), ...toQueue(plan.context, jobId, outcome)];
  }
  if (kind !== 'task') return [];
  const task = standing(after as Snapshot<'task'>);
  const report = taskReport(task);
  // The steps within a run are of no concern to the job or the plan, which are then saved less often.
  if (JSON.stringify(report) === JSON.stringify(taskReport(standing(before as Snapshot<'task'>)))) return [];
  const { plan } = task.context.identity;
  return [
    ...toJob(currentJob(task.context), taskOutcome(task)),
    ...(plan ? [tell('plan', plan.name, { type: 'task.reported', name: plan.task, report })] : []),
  ];
}

function toJob(jobId: string, outcome: Outcome): Message[] {
  if (outcome.status === 'queued') return [];
  return [tell('job', jobId, outcome.status === 'running' ? { type: 'started' } : { type: 'ended', outcome })];
}

function toQueue(plan: PlanContext, jobId: string, { status, delivery }: Outcome): Message[] {
  const queue = plan.version?.queue;
  if (!queue || status === 'running') return [];
  const complete = allComplete(plan) && (status === 'completed' || status === 'unmerged');
  return [tell('queue', queue, { type: 'plan.ended', jobId, status, complete, delivery })];
}
