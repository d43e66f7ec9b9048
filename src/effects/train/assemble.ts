import type { Member, Placement } from '../../../machines/train/context.js';
import {
  makeCommit,
  mergeBase,
  mergeTrees,
  replay,
  revision,
  taskMessage,
  tipOf,
  type Merge,
  type Revision,
} from '../../git/commits.js';
import { replayAll } from '../../git/replay-branch.js';
import { contentsOf } from '../plan/contents.js';
import { despiteGc } from '../../git/gc.js';
import type { Effect } from '../runtime.js';
import { trainResources } from './shared.js';

const stack: Effect<'train'> = async (run) => {
  const { batch, target } = run.context;
  const resources = trainResources(run);
  const { git, setup } = resources;
  const tip = await tipOf(git, target);
  let head: Revision = tip;

  const bases = new Map<string, string | null>([[tip.commit, tip.commit]]);
  const baseOf = async (member: Member): Promise<string | null> => {
    // Saves a git call for each task: work that was just judged cannot have been merged by
    // hand, so its start decides its merge base.
    const key = member.passedTree && member.start ? member.start : member.commit;
    if (!bases.has(key)) bases.set(key, await mergeBase(git, tip.commit, key));
    return bases.get(key) ?? null;
  };

  const conflict = (id: string, files: string[]): Placement =>
    head === tip ? { id, as: 'conflict', files: files.slice(0, 200) } : { id, as: 'deferred' };

  const replayBranch = async ({ id, commit, branch, replay: purpose }: Member): Promise<Placement> => {
    const [name, onto, from] =
      purpose === 'rebuild' ? [target, await revision(git, commit), tip.commit] : [branch ?? '', head, commit];
    const contents = await contentsOf(run.runtime.engine, git, name, onto.commit, from);
    const leftOut = [...contents.dropped, ...contents.foreign];
    resources.log(leftOut.map((each) => `leaving out ${each.commit.slice(0, 12)}, which is of no task of the plan`));
    const result = await replayAll(git, contents, from, onto, setup.signCommits);
    if ('conflicts' in result) return conflict(id, result.conflicts);
    head = result.head;
    return { id, as: 'stacked', commit: head.commit, replayed: result.commits };
  };

  const place = async (member: Member): Promise<Placement> => {
    if (member.replay) return replayBranch(member);
    const { id, commit, start } = member;
    const base = await baseOf(member);
    if (base === commit) return { id, as: 'already_merged', commit };
    if (base === head.commit && (start === null || start === base)) {
      head = member.passedTree ? { commit, tree: member.passedTree } : await revision(git, commit);
      return { id, as: 'stacked', commit };
    }
    const merge: Merge =
      start === null || base === start
        ? await mergeTrees(git, head.commit, commit)
        : await replay(git, start, commit, head);
    if (merge.conflicts.length > 0) return conflict(id, merge.conflicts);
    if (merge.tree === head.tree && start !== null) return { id, as: 'empty', commit: head.commit };

    const title = (): string => resources.redactor()(run.runtime.engine.store.blob('task', member.blob).title);
    const [parents, message] =
      start === null
        ? [[head.commit, commit], `Merge ${member.branch} into ${target}`]
        : [[head.commit], taskMessage(title(), id)];
    head = { tree: merge.tree, commit: await makeCommit(git, merge.tree, parents, message, setup.signCommits) };
    return { id, as: 'stacked', commit: head.commit };
  };

  const placements: Placement[] = [];
  for (const member of batch) placements.push(await place(member));
  return { type: 'assembled', candidate: { tip: tip.commit, ...head, placements } };
};

export const assemble: Effect<'train'> = (run) => despiteGc(trainResources(run).git, () => stack(run));
