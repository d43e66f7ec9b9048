import { standing } from '../../machines/step.js';
import { currentJob, newTask } from '../../machines/task/context.js';
import { taskReport } from '../../machines/task/outcome.js';
import type { Runtime } from '../effects/runtime.js';
import type { FrozenPlan, FrozenTask } from '../store/frozen.js';
import { taskOfPlan, versionOf } from '../submission/versions.js';
import { faultOf } from '../work/fault.js';
import { startJob } from './jobs.js';

function startTask(runtime: Runtime, planName: string, name: string): void {
  const { engine } = runtime;
  const { store } = engine;
  const plan = engine.context('plan', planName);
  const index = plan.nodes.findIndex((each) => each.name === name);
  const node = plan.nodes[index];
  if (!node?.due || !plan.version) return;
  const frozenPlan = store.blob<FrozenPlan>(plan.version.blob);
  const source = frozenPlan.plan.tasks[index];
  if (!source) throw new Error(`The plan ${planName} has no task ${name}.`);

  const earlier = node.task && engine.context('task', node.task.taskId);
  const frozen = taskOfPlan(frozenPlan, plan.version.blob, plan.version.target, source);
  // Guidance and a replaced spec hold until the description in the plan is edited.
  if (earlier) {
    const last = store.blob<FrozenTask>(earlier.version.blob);
    const described = last.plan && store.blob<FrozenPlan>(last.plan.blob).plan.tasks.find((each) => each.name === name);
    if (described?.description === source.description)
      Object.assign(frozen, { spec: last.spec, guidance: last.guidance });
  }
  const version = versionOf(frozen, store.putBlob(frozen));
  const id = earlier?.id ?? store.newId('task');
  const parent = engine.context('job', plan.jobs.at(-1) ?? '');
  const jobId = startJob(runtime, {
    kind: 'task',
    subject: id,
    title: frozen.title,
    parent,
    resumes: earlier ? currentJob(earlier) : undefined,
  });

  if (!earlier) {
    const place = { name: planName, task: name, rank: node.rank };
    engine.create('task', id, newTask({ id, jobId, version, at: Date.now(), plan: place, redUnder: node.redUnder }));
  } else if (!engine.send('task', id, { type: 'reopen', jobId, version, via: parent.origin.via })) {
    throw new Error(`${id} could not be reopened.`);
  }
  const task = engine.find('task', id);
  if (task)
    engine.send('plan', planName, { type: 'task.started', name, report: taskReport(standing(task.document.snapshot)) });
}

/** Freezes tasks of a plan and gives each a job, in the same save as the step that asked for them. */
export function startTasks(runtime: Runtime, plan: string, names: string[]): void {
  try {
    for (const name of names) startTask(runtime, plan, name);
  } catch (error) {
    runtime.engine.send('plan', plan, { type: 'fault', fault: faultOf(error) });
  }
}
