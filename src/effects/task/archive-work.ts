import { archiveRefs } from '../../git/branches.js';
import type { Effect } from '../runtime.js';
import { putWorkAside } from './shared/saved-work.js';
import { toolsOf } from './shared/tools.js';

export const archiveWork: Effect<'task'> = async (run) => {
  await putWorkAside((await toolsOf(run)).resources, run.context, archiveRefs(run.id));
  return { type: 'archived' };
};
