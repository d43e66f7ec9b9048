import { nextPlan } from '../../../machines/queue/rules.js';
import type { Setup } from '../../store/frozen.js';
import { jobLogPath } from '../../store/paths.js';
import { startPlan } from '../../supervisor/requests/plans.js';
import { appendLog } from '../../system/log-file.js';
import type { Effect } from '../runtime.js';

/** A plan that is invalid by now, or cannot start, is the queue's fault event. */
export const admit: Effect<'queue'> = async ({ runtime, id, context }) => {
  const { engine } = runtime;
  const { readValidPlan } = await import('../../plans/locate.js');
  // From here on nothing waits, so the plan's start and the queue's note of it are saved together.
  const [queue, entry] = [engine.find('queue', id), nextPlan(context)];
  const jobId = context.jobs.at(-1);
  if (!queue || !entry || !context.run || !jobId) throw new Error(`The queue ${id} has no plan to start.`);
  const { plan: name, path } = entry;
  if (!engine.accepts(queue, { type: 'plan.started', plan: name, jobId: '' })) return null;

  appendLog(jobLogPath(runtime.stateDir, jobId), [`Plan ${name}`]);
  const setup = engine.store.blob<Setup>(context.run.setup);
  const frozen = { name, path, plan: readValidPlan(path, setup.protocol, setup.root), setup };
  const parent = engine.context('job', jobId);
  const started = startPlan(runtime, { frozen, target: context.run.target, reset: false, parent });
  engine.send('queue', id, { type: 'plan.started', plan: name, jobId: started });
  return null;
};
