import { findRevision, mergeBase, revision, tipOf } from '../../git/commits.js';
import { locateWork } from '../../git/task-commits.js';
import { FaultError } from '../../system/errors.js';
import { fastForward } from '../../work/land/fast-forward.js';
import type { Resources } from '../../work/resources.js';
import type { Effect, EffectRun } from '../runtime.js';
import { contentsOf, finishedTasks, workOf } from './contents.js';
import { branchMember, planTools } from './shared.js';

/** If someone deleted or reset the integration branch, the plan would skip its finished tasks although their work is gone. */
async function refuseLostBranch(
  { runtime, context }: EffectRun<'plan'>,
  resources: Resources,
  target: string,
  baseTip: string,
): Promise<void> {
  const work = workOf(finishedTasks(runtime.engine, context).filter(({ onBase }) => !onBase));
  const found = await locateWork(resources.git, work, await revision(resources.git, baseTip));
  if (found.size === work.length) return;
  const remedy = `Restore it with \`git branch --force ${target} <commit>\`, or run the plan with --reset.`;
  throw new FaultError('branch_missing', `${target} no longer holds the finished tasks of this plan. ${remedy}`);
}

export const open: Effect<'plan'> = async (run) => {
  const { resources, frozen, base, target, blob, jobId } = planTools(run);
  const { git } = resources;
  const baseTip = (await tipOf(git, base)).commit;
  const upToDate = { type: 'opened', baseTip, update: null } as const;
  if (target === base) return upToDate;

  const tip = (await findRevision(git, `refs/heads/${target}`))?.commit;
  if (!tip) {
    await refuseLostBranch(run, resources, target, baseTip);
    await git.run(['update-ref', `refs/heads/${target}`, baseTip, '']).catch(async (error: unknown) => {
      // Another plan of the same queue may have just created the branch.
      if (!(await findRevision(git, `refs/heads/${target}`))) throw error;
    });
    return upToDate;
  }
  const shared = await mergeBase(git, tip, baseTip);
  if (shared === tip) await refuseLostBranch(run, resources, target, baseTip);
  const update = branchMember(frozen, blob, jobId, base, baseTip);
  if (shared !== tip) {
    const { dropped, foreign, landed } = await contentsOf(run.runtime.engine, git, target, baseTip, tip);
    // A branch that is pushed can be replaced only by force, and its reviewers may add to it.
    const unwanted = frozen.setup.protocol.delivery === 'branch' ? [...dropped, ...foreign, ...landed] : dropped;
    if (unwanted.length > 0) return { type: 'opened', baseTip, update: { ...update, replay: 'rebuild' } };
  }
  if (shared === baseTip) return upToDate;
  // A branch with nothing of its own just follows the base.
  if (shared === tip && 'landed' in (await fastForward(resources, target, tip, baseTip))) return upToDate;
  return { type: 'opened', baseTip, update };
};
