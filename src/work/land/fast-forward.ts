import { join } from 'node:path';
import type { Bounce } from '../../../machines/train/context.js';
import { isAncestor, tipOf } from '../../git/commits.js';
import { ENGINE_SETTINGS } from '../../git/git.js';
import { clearOwnLocks } from '../../git/locks.js';
import { usesReftable } from '../../git/reflog.js';
import { checkedOutBranches, gitFolderOf, operationOn } from '../../git/worktrees.js';
import type { Command } from '../../system/children/child.js';
import { runCommand } from '../commands.js';
import type { Resources } from '../resources.js';

export type Forwarded = { landed: Map<string, string> } | { moved: true } | { bounce: Bounce };

const CHANGED = 75;

/**
 * Runs the merge in the user's checkout, after checking once more that it is on that branch at that commit. It waits a
 * moment for another git's locks, and checks ref locks first, since git would hit one only after changing the files.
 */
const IN_CHECKOUT = `
ref=$1 tip=$2 ref_lock=$3 head_lock=$4; shift 4
for try in 1 2 3 4 5 6 7 8 9 10; do
  [ "$(git rev-parse HEAD --symbolic-full-name HEAD)" = "$tip
$ref" ] || exit ${CHANGED}
  said=
  for lock in "$ref_lock" "$head_lock"; do
    [ -e "$lock" ] && said="$lock exists. If no git is running, remove it."
  done
  [ -z "$said" ] && said=$("$@" 2>&1) && exit 0
  case $said in *.lock[\\'\\ ]*) command -p sleep 0.2 ;; *) break ;; esac
done
printf '%s\\n' "$said"; exit 1
`;

const dirty = (detail: string, files: string[] = []): Forwarded => ({
  bounce: { outcome: 'checkout_dirty', detail, files },
});

/**
 * Moves a branch from `tip` to `commit`, in its checkout if it has one. Success is judged by whether the branch has the
 * commit, so this is safe to call again after a crash. `landed` maps each checked-out branch to its checkout.
 */
export async function fastForward(
  resources: Resources,
  branch: string,
  tip: string,
  commit: string,
): Promise<Forwarded> {
  const { git } = resources;
  const ref = `refs/heads/${branch}`;
  const checkouts = await checkedOutBranches(git);
  const { root, commonDir } = resources.repository;
  const listed = checkouts.get(branch);
  // With `--separate-git-dir`, git lists the git folder instead of the checkout.
  const checkout = listed === commonDir && gitFolderOf(root) === commonDir ? root : listed;
  const operation = operationOn(commonDir, branch);
  const hasLanded = (): Promise<boolean> => isAncestor(git, commit, ref);
  if (operation || commit === tip) {
    if (await hasLanded()) return { landed: checkouts };
    return operation
      ? dirty(`A ${operation} of ${branch} is in progress. Finish or abort it, then retry.`)
      : { moved: true };
  }

  const command = (): Command => {
    const update = ['git', ...ENGINE_SETTINGS, 'update-ref', '-m', 'signalbox: land', ref, commit, tip];
    if (!checkout) return { argv: update, cwd: git.cwd, env: git.env };
    const options = ['--ff-only', '--no-overwrite-ignore', '--no-autostash', '--no-verify-signatures', '--quiet'];
    // The user's own sparse checkout must stay sparse.
    const settings = ENGINE_SETTINGS.map((setting) =>
      setting.startsWith('core.sparseCheckout') ? `branch.${branch}.mergeOptions=` : setting,
    );
    const argv = [
      '/bin/sh',
      '-c',
      IN_CHECKOUT,
      'land',
      ref,
      tip,
      join(commonDir, usesReftable(commonDir) ? 'reftable/tables.list.lock' : `${ref}.lock`),
      join(gitFolderOf(checkout), 'HEAD.lock'),
      'git',
      ...settings,
      'merge',
      ...options,
      commit,
    ];
    return { argv, cwd: checkout, env: git.in(checkout, { LC_ALL: 'C', GIT_REFLOG_ACTION: 'signalbox: land' }).env };
  };
  const { code, output } = await runCommand(resources, 'land', command, {
    uninterruptible: true,
    timeoutMs: 10 * 60_000,
  });

  if (await hasLanded()) return { landed: checkouts };
  if (code === 0 || code === CHANGED || (await tipOf(git, branch)).commit !== tip) return { moved: true };
  if (output.includes('.lock') && (await clearOwnLocks(resources.repository.commonDir))) return { moved: true };
  if (!checkout) return { bounce: { outcome: 'delivery_failed', detail: output.trim(), files: [] } };
  const files = output
    .split('\n')
    .flatMap((line) => (line.startsWith('\t') ? line.slice(1) : []))
    .slice(0, 200);
  if (files.length === 0) return dirty(`${branch} could not be moved in ${checkout}: ${output.trim()}`);
  return dirty(
    `Local changes in ${checkout} are in the way: ${files.join(', ')}. Commit or move them, then retry.`,
    files,
  );
}
