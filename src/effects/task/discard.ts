import { ABANDONED_REFS, archiveRefs } from '../../git/branches.js';
import type { Effect } from '../runtime.js';
import { putWorkAside } from './shared/saved-work.js';
import { toolsOf } from './shared/tools.js';

/** Even abandoned work gets a ref, so that a slip can be undone until the next `prune`. */
export const discard: Effect<'task'> = async (run) => {
  const { id, context } = run;
  const { resources } = await toolsOf(run);
  const prefix = context.identity.plan ? archiveRefs(id) : `${ABANDONED_REFS}/${id}`;
  await putWorkAside(resources, context, prefix);
  return { type: 'worktree.kept', path: null, work: null };
};
