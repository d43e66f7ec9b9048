import type { PlanVersion } from '../../../machines/plan/context.js';
import { standing } from '../../../machines/step.js';
import { currentJob, newTask } from '../../../machines/task/context.js';
import { taskReport } from '../../../machines/task/outcome.js';
import type { TaskVersion } from '../../../machines/task/parts.js';
import type { FrozenTask } from '../../store/blobs.js';
import type { Store } from '../../store/store.js';
import { storeVersion, taskOfPlan } from '../../submission/versions.js';
import { faultOf } from '../../work/fault.js';
import type { Runtime } from '../runtime.js';
import { startJob } from './start-job.js';

/** A plan's task as it is to run now. Guidance and a replaced spec hold until its description in the plan is edited. */
function freezeTask(store: Store, { blob, target }: PlanVersion, index: number, earlier?: TaskVersion): FrozenTask {
  const plan = store.blob('plan', blob);
  const source = plan.plan.tasks[index];
  if (!source) throw new Error(`The plan ${plan.name} has no task ${index + 1}.`);
  const frozen = taskOfPlan(plan, blob, target, source);
  const last = earlier && store.blob('task', earlier.blob);
  const described =
    last?.plan && store.blob('plan', last.plan.blob).plan.tasks.find(({ name }) => name === source.name);
  return last && described?.description === source.description
    ? { ...frozen, spec: last.spec, guidance: last.guidance }
    : frozen;
}

function startTask(runtime: Runtime, planName: string, name: string): void {
  const { engine } = runtime;
  const { store } = engine;
  const plan = engine.context('plan', planName);
  const index = plan.nodes.findIndex((each) => each.name === name);
  const node = plan.nodes[index];
  if (!node?.due || !plan.version) return;

  const earlier = node.task ? engine.context('task', node.task.taskId) : undefined;
  const version = storeVersion(store, freezeTask(store, plan.version, index, earlier?.version), earlier?.version);
  const id = earlier?.identity.id ?? store.newId('task');
  const parent = engine.context('job', plan.jobs.at(-1) ?? '');
  const resumes = earlier && currentJob(earlier);
  const jobId = startJob(runtime, { kind: 'task', subject: id, title: version.title, parent, resumes });
  const { by } = parent.origin;

  if (earlier) engine.demand('task', id, { type: 'reopen', jobId, version, by });
  else {
    const place = { name: planName, task: name, rank: node.rank };
    engine.create(
      'task',
      id,
      newTask({ id, jobId, version, by, at: Date.now(), plan: place, redUnder: node.redUnder }),
    );
  }
  const report = taskReport(standing(engine.existing('task', id).document.snapshot));
  engine.send('plan', planName, { type: 'task.started', name, report });
}

/** Freezes tasks of a plan and gives each a job, in the same save as the step that asked for them. */
export function startTasks(runtime: Runtime, plan: string, names: string[]): void {
  try {
    for (const name of names) runtime.engine.atomically(() => startTask(runtime, plan, name));
  } catch (error) {
    runtime.engine.send('plan', plan, { type: 'fault', fault: faultOf(error) });
  }
}
