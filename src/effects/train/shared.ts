import type { Resources } from '../../work/resources.js';
import { resourcesOf } from '../resources.js';
import type { EffectRun } from '../runtime.js';

/** All members of a batch have the same rules, so the first one's are used. The train's checks go before all others. */
export function trainResources(run: EffectRun<'train'>): Resources {
  const [first] = run.context.batch;
  if (!first) throw new Error('The train has no batch.');
  const { setup } = run.runtime.engine.store.blob(first.kind, first.blob);
  return resourcesOf(run, first.jobId, setup, { priority: Infinity, label: 'train' });
}
