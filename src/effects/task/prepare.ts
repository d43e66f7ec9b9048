import * as z from 'zod/mini';
import { flag, maybeText, texts } from '../../../machines/schemas.js';
import { withChanges, type TaskContext } from '../../../machines/task/context.js';
import { text } from '../../agents/fields.js';
import { isAncestor, makeCommit, replay, revision, tasksBetween, tipOf } from '../../git/commits.js';
import { despiteGc } from '../../git/gc.js';
import { snapshotCheckout } from '../../work/checkout-executor.js';
import { confinementOf } from '../../work/commands.js';
import { commitSchema, type Captured } from '../../work/executor.js';
import { withCleanWorktree } from '../../work/judge/check.js';
import { once } from '../../work/once.js';
import { commitOf } from '../../work/worktree/capture.js';
import { rebuild } from '../../work/worktree/history.js';
import { passHook } from '../../work/worktree/hook.js';
import { holdsWork } from '../../work/worktree/pool.js';
import type { Effect } from '../runtime.js';
import { assignmentOf } from './shared/attempts.js';
import { latestWork, saveWork } from './shared/saved-work.js';
import { toolsOf, type TaskTools } from './shared/tools.js';

const resumedSchema = z.object({
  start: text,
  commit: z.nullable(commitSchema),
  conflicts: texts,
  fixedByHand: flag,
  mergedByHand: z.optional(flag),
});

const hookedSchema = z.object({ commit: z.nullable(commitSchema), hookRejection: maybeText });

type Resumed = z.infer<typeof resumedSchema>;

const onlyDelivers = ({ run }: TaskContext): boolean => run.goal === 'deliver' || run.goal === 'land';

async function resume({ resources, task }: TaskTools, context: TaskContext): Promise<Resumed> {
  const { git } = resources;
  const {
    identity: { id },
    work: { saved: work },
    version,
  } = context;
  const tip = await tipOf(git, version.target);
  const nothing = { start: tip.commit, commit: null, conflicts: [], fixedByHand: false };
  const latest = await latestWork(resources, context);

  if (work && (await isAncestor(git, (latest ?? work).commit, tip.commit))) {
    // The target has the branch's tip.
    // Either a person merged the work, perhaps amended, or they just reset the branch to the target.
    const merged = (await isAncestor(git, work.commit, tip.commit)) ? work : { ...work, ...latest };
    const mergedByHand = merged === work || (await tasksBetween(git, work.start, merged.commit)).includes(id);
    return mergedByHand && onlyDelivers(context)
      ? { ...nothing, start: work.start, commit: merged, mergedByHand }
      : { ...nothing, mergedByHand };
  }
  if (work && onlyDelivers(context) && latest?.tree === work.tree)
    return { ...nothing, start: work.start, commit: work };
  if (!latest) return nothing;

  const before = await revision(git, work?.start ?? context.work.start ?? tip.commit);
  const { start, tree } = await rebuild(git, { start: before, tree: latest.tree }, latest.commit, version.target, null);
  const moved =
    start.commit === tip.commit
      ? { tree, conflicts: [] }
      : await replay(git, start.commit, await makeCommit(git, tree, [start.commit], 'work'), tip);
  const commit = await commitOf(resources, assignmentOf(context, task), tip, moved.tree);
  return {
    start: tip.commit,
    commit,
    conflicts: moved.conflicts,
    fixedByHand: work !== null && latest.tree !== work.tree,
    // The target has the same change, as after a squash.
    mergedByHand: commit === null && tree !== start.tree,
  };
}

/** Without isolation the work stays in the user's checkout, and its start is the checkout as it was found. */
async function resumeInCheckout({ resources, task, executor }: TaskTools, context: TaskContext): Promise<Resumed> {
  const { saved } = context.work;
  const start = context.work.start ?? (await snapshotCheckout(resources)).commit;
  const captured = await executor.capture(resources, { ...assignmentOf(context, task), start }, false);
  const commit = captured?.commit ?? null;
  return { start, commit, conflicts: [], fixedByHand: saved !== null && commit?.tree !== saved.tree };
}

/** What a person changed has not been through the pre-commit hook, and may be judged with no coder to follow. */
async function passHookByHand(
  { resources, task }: TaskTools,
  context: TaskContext,
  { commit, conflicts, fixedByHand, mergedByHand }: Resumed,
): Promise<Captured> {
  const hook = task.isolated ? resources.setup.preCommitHook : null;
  const byHand = fixedByHand || (context.work.saved === null && context.run.goal !== 'code');
  if (!hook || !commit || !byHand || mergedByHand || conflicts.length > 0) return { commit, hookRejection: null };
  return once(resources, 'hooked', hookedSchema, () =>
    withCleanWorktree(resources, 'hook', commit.commit, false, async (worktree) => {
      const start = await revision(resources.git, commit.start);
      const { tree, hookRejection } = await passHook(resources, worktree, hook, { start, tree: commit.tree });
      const assignment = assignmentOf(context, task);
      return {
        commit: tree === commit.tree ? commit : await commitOf(resources, assignment, start, tree),
        hookRejection,
      };
    }),
  );
}

export const prepare: Effect<'task'> = async (run) => {
  const { context, id } = run;
  const tools = await toolsOf(run);
  const { resources, task, executor } = tools;
  confinementOf(resources);
  const compute = (): Promise<Resumed> =>
    despiteGc(resources.git, () => (task.isolated ? resume : resumeInCheckout)(tools, context));
  // Computed once, because saving the work below moves its branch.
  // After a crash, that move would look like a fix by hand.
  const resumed = await (context.work.start ? once(resources, 'resumed', resumedSchema, compute) : compute());
  const { start, conflicts, fixedByHand, mergedByHand } = resumed;
  const { commit, hookRejection } = await passHookByHand(tools, context, resumed);

  const unchanged = commit !== null && commit.commit === context.work.saved?.commit && onlyDelivers(context);
  const work = unchanged ? context.work.saved : await saveWork(resources, context, commit);
  const held = resources.pool.ownedBy(id);
  if (held && holdsWork(held)) resources.pool.release(id);

  if (context.run.goal === 'code') {
    // A trial signature, so that a key that needs a passphrase fails before the coder is paid.
    if (resources.setup.signCommits) await makeCommit(resources.git, `${start}^{tree}`, [], 'Signing test', true);
    const assignment = assignmentOf(withChanges(context, { work: { start, saved: work, conflicts } }), task);
    if (!context.version.external) await executor.prepare(resources, assignment);
  }
  const source = mergedByHand ? 'merged_by_hand' : fixedByHand ? 'fixed_by_hand' : 'coder';
  return { type: 'prepared', start, work, conflicts, source, ...(hookRejection && { hookRejection }) };
};
