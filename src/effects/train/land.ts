import { dropLanded } from '../../git/branches.js';
import { messageOf } from '../../system/errors.js';
import { fastForward } from '../../work/land/fast-forward.js';
import { replaceBranch } from '../../work/land/replace-branch.js';
import type { Effect } from '../runtime.js';
import { trainResources } from './shared.js';

export const land: Effect<'train'> = async (run) => {
  const { batch, candidate, target } = run.context;
  if (!candidate) throw new Error('The train has no candidate.');
  const resources = trainResources(run);
  const rebuilder = batch.find(({ replay }) => replay === 'rebuild');
  const result = rebuilder
    ? await replaceBranch(resources, target, candidate.tip, candidate.commit, rebuilder.jobId)
    : await fastForward(resources, target, candidate.tip, candidate.commit);
  if ('moved' in result) return { type: 'moved' };
  if ('bounce' in result) return { type: 'refused', bounce: result.bounce };
  const tasks = batch.filter(({ kind }) => kind === 'task');
  // The work has landed, so a failure to delete its branches is only logged.
  await dropLanded(resources.git, tasks, result.landed).catch((error: unknown) =>
    console.error(`signalbox: ${messageOf(error)}`),
  );
  return { type: 'landed' };
};
