import { join } from 'node:path';
import { archive } from '../../git/branches.js';
import {
  findRevision,
  isAncestor,
  makeCommit,
  mergeBase,
  mergeTrees,
  replay,
  type Revision,
} from '../../git/commits.js';
import type { Git } from '../../git/git.js';
import { readReflog, type RefMove } from '../../git/reflog.js';
import { readText } from '../../system/files.js';
import type { Resources } from '../resources.js';
import { gitIn } from './checkout.js';
import type { Worktree } from './pool.js';
import { stagedTree } from './read.js';

/** Work as a tree, and the commit that it is a change to. */
export interface TreeChange {
  start: Revision;
  tree: string;
}

const applyTo = async (git: Git, from: string, tree: string, onto: Revision): ReturnType<typeof replay> =>
  replay(git, from, await makeCommit(git, tree, [from], 'work'), onto);

/**
 * Works out which commit the work is based on, since HEAD may have moved. If it moved ahead, the coder took in newer
 * commits of the target. If it moved back, the files as they are would undo what others have landed.
 */
export async function rebuild(
  git: Git,
  { start, tree }: TreeChange,
  head: string | null,
  target: string,
  /** The commits that the coder made. Null for a person's work, whose history is trusted. */
  coderCommits: Set<string> | null,
): Promise<TreeChange> {
  const shared = head && (await mergeBase(git, head, start.commit));
  if (!head || !shared) return { start, tree };
  if (shared !== start.commit) return { start, tree: (await applyTo(git, shared, tree, start)).tree };

  const taken = await mergeBase(git, head, `refs/heads/${target}`);
  const ahead = taken !== null && taken !== start.commit && (await isAncestor(git, start.commit, taken));
  const newer = ahead ? await findRevision(git, taken) : null;
  if (!newer) return { start, tree };
  if (!coderCommits) return { start: taken === head ? start : newer, tree };
  // The coder put its own commit on the target. That still counts as its work, since someone may take it off again.
  if (coderCommits.has(newer.commit)) return { start, tree };
  // After `reset --soft` or `merge -s ours`, HEAD claims commits whose changes the files do not have.
  const merged = await applyTo(git, start.commit, tree, newer);
  return merged.conflicts.length > 0 ? { start, tree } : { start: newer, tree: merged.tree };
}

/**
 * Commits that the coder made and then left by checking out something else.
 * Those it reset or amended were dropped on purpose.
 */
function leftBehind(moves: RefMove[]): string[] {
  const made = new Set<string>();
  const left = new Set<string>();
  for (const { from, to, message } of moves) {
    if (message.startsWith('checkout:')) {
      if (made.has(from)) left.add(from);
    } else if (!message.startsWith('reset:')) made.add(to);
    left.delete(to);
  }
  return [...left];
}

/** The coder's whole change, from the tree of its files and from whatever it did with git. */
export async function changeOf(
  resources: Resources,
  worktree: Worktree,
  found: TreeChange,
  target: string,
): Promise<TreeChange> {
  const git = gitIn(resources, worktree);
  const moves = await readReflog(git, worktree.gitDir ?? '', 'HEAD');
  const left = leftBehind(moves);
  if (left.length === 0 && readText(join(worktree.gitDir ?? '', 'HEAD'))?.trim() === worktree.commit) return found;
  let head = (await findRevision(git, 'HEAD'))?.commit ?? found.start.commit;
  let { tree } = found;
  for (const commit of left) {
    const ours = await makeCommit(git, tree, [head], 'work');
    const merge = (await mergeBase(git, ours, commit)) ? await mergeTrees(git, ours, commit) : null;
    if (merge?.conflicts.length === 0) {
      head = await makeCommit(git, merge.tree, [ours, commit], 'work');
      await git.run(['read-tree', merge.tree]);
      tree = await stagedTree(resources, worktree);
    } else {
      const ref = await archive(git, worktree.owner ?? '', commit);
      resources.note(`The coder left a commit that conflicts with its later work. It is at ${ref}.`);
    }
  }
  const own = moves.flatMap(({ message, to }) => (/^(commit|rebase \(pick\))/.test(message) ? to : []));
  return rebuild(resources.git, { ...found, tree }, head, target, new Set(own));
}
