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

  const place = async (member: Member): Promise<Placement> => {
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
    if (merge.conflicts.length > 0)
      return head === tip ? { id, as: 'conflict', files: merge.conflicts.slice(0, 200) } : { id, as: 'deferred' };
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
