import { currentJob } from '../../../../machines/task/context.js';
import type { FrozenTask } from '../../../store/blobs.js';
import type { Executor } from '../../../work/executor.js';
import type { Resources } from '../../../work/resources.js';
import { executorFor, resourcesOf } from '../../resources.js';
import type { EffectRun } from '../../runtime.js';

/** What most effects of a task begin with. */
export interface TaskTools {
  task: FrozenTask;
  resources: Resources;
  executor: Executor;
}

export async function toolsOf(run: EffectRun<'task'>): Promise<TaskTools> {
  const { engine } = run.runtime;
  const task = engine.store.blob('task', run.context.version.blob);
  const note = (text: string): void => {
    if (!engine.context('task', run.id).ledger.notes.includes(text))
      engine.send('task', run.id, { type: 'noted', note: text });
  };
  const resources = resourcesOf(run, currentJob(run.context), task.setup, {
    label: task.plan?.task,
    priority: run.context.identity.plan?.rank ?? 1,
    note,
  });
  return { task, resources, executor: await executorFor(resources, task.isolated) };
}
