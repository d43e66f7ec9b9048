import { nextPlan } from '../../../machines/queue/rules.js';
import { jobLogPath } from '../../store/paths.js';
import { appendLog } from '../../system/log-file.js';
import type { Effect } from '../runtime.js';

/** Starts the queue's next plan. If the plan is invalid by now or cannot start, the error reaches the queue as a fault event. */
export const admit: Effect<'queue'> = async ({ runtime, id, context, signal }) => {
  const { readValidPlan } = await import('../../plans/locate.js');
  // The queue may have been edited or cancelled while the import loaded.
  if (signal.aborted) return null;
  const entry = nextPlan(context);
  const jobId = context.jobs.at(-1);
  if (!entry || !context.run || !jobId) throw new Error(`The queue ${id} has no plan to start.`);
  const { plan: name, path } = entry;

  appendLog(jobLogPath(runtime.stateDir, jobId), [`Plan ${name}`]);
  const setup = runtime.engine.store.blob('setup', context.run.setup);
  runtime.startQueuedPlan(id, { name, path, plan: readValidPlan(path, setup.protocol, setup.root), setup });
  return null;
};
