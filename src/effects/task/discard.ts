import { ABANDONED_REFS, archive, archiveRefs } from '../../git/branches.js';
import { findRevision } from '../../git/commits.js';
import type { Effect } from '../runtime.js';
import { putWorkAside } from './shared/saved-work.js';
import { toolsOf } from './shared/tools.js';

/** Even abandoned work gets a ref, so that a slip can be undone until the next `prune`. */
export const discard: Effect<'task'> = async (run) => {
  const { id, context } = run;
  const { resources } = await toolsOf(run);
  const prefix = context.identity.plan ? archiveRefs(id) : `${ABANDONED_REFS}/${id}`;
  // The branch of a task that reached its plan's branch is gone, and that branch is about to be rebuilt without it.
  const landed = context.delivery.landing?.commit;
  if (landed && (await findRevision(resources.git, landed))) await archive(resources.git, id, landed);
  await putWorkAside(resources, context, prefix);
  return { type: 'worktree.kept', path: null, work: null };
};
