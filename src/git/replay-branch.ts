// Puts the wanted commits of a branch on another commit, in a straight line.
import { makeCommit, mergeBase, mergeTrees, replay, revision, type Revision } from './commits.js';
import type { Git } from './git.js';
import type { LoggedCommit } from './task-commits.js';

/** The commits of a branch that its base lacks, each list oldest first. */
export interface Contents {
  /** Those of its tasks, and a person's fixes to them. */
  picks: LoggedCommit[];
  /** Commits of tasks that their plan no longer has. */
  dropped: LoggedCommit[];
  /** Other history, such as a commit that was amended out of the base. */
  foreign: LoggedCommit[];
  /** Commits that an earlier `land` has replayed on the base. */
  landed: LoggedCommit[];
  /** A merge can hold changes of its own, which no pick has. */
  hasMerges: boolean;
}

export type Replayed = { head: Revision; commits: Record<string, string> } | { conflicts: string[] };

const SCRATCH = 'Signalbox: a step of a replay';

/** The tree of `onto` with all that the branch adds, a person's merges included, but for what is left out. Null on a conflict. */
async function wantedTree(git: Git, contents: Contents, tip: string, onto: Revision): Promise<string | null> {
  const shared = await mergeBase(git, onto.commit, tip);
  if (!shared) return null;
  // The branch's own change is measured from all of the base that it has ever taken in.
  const taken = [shared, ...[...contents.foreign, ...contents.landed].map(({ commit }) => commit)];
  const [first = shared, ...others] = (await git.run(['merge-base', '--independent', ...taken])).split('\n');
  let start = first;
  for (const other of others)
    start = await makeCommit(git, (await mergeTrees(git, start, other)).tree, [start, other], SCRATCH);

  let merge = await replay(git, start, tip, onto);
  for (const { commit } of contents.dropped.toReversed()) {
    if (merge.conflicts.length > 0) break;

    const undoing = await makeCommit(git, (await revision(git, `${commit}^`)).tree, [commit], SCRATCH);
    merge = await mergeTrees(git, await makeCommit(git, merge.tree, [commit], SCRATCH), undoing);
  }
  return merge.conflicts.length > 0 ? null : merge.tree;
}

/**
 * Replays the picks of the branch at `tip`, one for one. If a person has settled a conflict in a merge there, the picks
 * from the conflict on become one commit. Anything else that a merge has changed goes into the last.
 */
export async function replayAll(
  git: Git,
  contents: Contents,
  tip: string,
  onto: Revision,
  sign: boolean,
): Promise<Replayed> {
  const { picks, hasMerges } = contents;
  const wanted = hasMerges && picks.length > 0 ? await wantedTree(git, contents, tip, onto) : null;
  let head = onto;
  const commits: Record<string, string> = {};

  for (const [index, pick] of picks.entries()) {
    const follows = pick.parent === head.commit;
    const { conflicts, ...own } = follows
      ? { tree: pick.tree, conflicts: [] }
      : await replay(git, `${pick.commit}^`, pick.commit, head);
    if (conflicts.length > 0 && !wanted) return { conflicts };
    const isLast = conflicts.length > 0 || index === picks.length - 1;
    const parts = isLast ? picks.slice(index) : [pick];
    const tree = (isLast && wanted) || own.tree;
    if (follows && tree === pick.tree) head = { commit: pick.commit, tree };
    else if (tree !== head.tree) {
      const { name, email, date } = pick.author;
      const asAuthor = git.with({ GIT_AUTHOR_NAME: name, GIT_AUTHOR_EMAIL: email, GIT_AUTHOR_DATE: date });
      const message = parts.map((part) => part.message).join('\n\n');
      head = { tree, commit: await makeCommit(asAuthor, tree, [head.commit], message, sign) };
    }
    for (const id of parts.flatMap(({ tasks }) => tasks)) commits[id] = head.commit;
    if (isLast) break;
  }
  return { head, commits };
}
