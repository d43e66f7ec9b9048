import { machines } from '../../../machines/step.js';
import { graphOf, traceOf, type StepTrace, type Visit } from '../../charts/index.js';
import type { Context } from '../../operations/context.js';
import { getTask } from '../../operations/tasks.js';
import type { TaskView } from '../../operations/views/task.js';

export type TracedVisit = Visit & StepTrace;

export interface TaskPageView extends Omit<TaskView, 'history'> {
  steps: TracedVisit[];
}

const graph = graphOf(machines.task);

export async function taskPage(context: Context, id: string): Promise<TaskPageView> {
  const { history, ...task } = await getTask(context, id);
  const visits = history.map((visit) => ({ ...visit, at: Date.parse(visit.at) }));
  return { ...task, steps: traceOf(graph, visits) };
}
