import { archive } from '../../git/branches.js';
import { tipOf } from '../../git/commits.js';
import { checkedOutBranches, operationOn } from '../../git/worktrees.js';
import type { Resources } from '../resources.js';
import type { Forwarded } from './fast-forward.js';

/** Moves an integration branch from `tip` to a rebuilt `commit`, and archives `tip` under the job. It is safe to call again. */
export async function replaceBranch(
  { git, repository }: Resources,
  branch: string,
  tip: string,
  commit: string,
  jobId: string,
): Promise<Forwarded> {
  const [checkouts, now] = await Promise.all([checkedOutBranches(git), tipOf(git, branch)]);
  if (now.commit === commit) return { landed: checkouts };
  if (now.commit !== tip) return { moved: true };
  if (checkouts.has(branch) || operationOn(repository.commonDir, branch)) {
    const detail = `${branch} must be rebuilt, but is checked out. Switch to another branch, then run the plan again.`;
    return { bounce: { outcome: 'checkout_dirty', detail, files: [] } };
  }
  await archive(git, jobId, tip);
  await git.run(['update-ref', '-m', 'signalbox: rebuild', `refs/heads/${branch}`, commit, tip]);
  return { landed: checkouts };
}
