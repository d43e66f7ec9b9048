import { existsSync } from 'node:fs';
import { stateName } from '../../../machines/states.js';
import type { EffectRun } from '../../effects/runtime.js';
import { toolsOf } from '../../effects/task/shared/tools.js';
import { archiveRefs } from '../../git/branches.js';
import { makeCommit, revision } from '../../git/commits.js';
import { runFolder } from '../../store/paths.js';
import { messageOf } from '../../system/errors.js';
import type { Worktree } from '../../work/worktree/pool.js';
import { readWorktree } from '../../work/worktree/read.js';
import type { Actor } from '../engine.js';
import type { Runtime } from '../runtime.js';

/** Lets a request use what effects use. It is no step of the machine, and so runs no command. */
export function runOf(runtime: Runtime, { id, document: { snapshot } }: Actor<'task'>): EffectRun<'task'> {
  const dir = runFolder(runtime.stateDir, 'task', id);
  const { signal } = new AbortController();
  return {
    runtime,
    id,
    state: stateName(snapshot.value),
    context: snapshot.context,
    dir,
    signal,
    usage: [],
    afterwards: [],
  };
}

/** Puts what a late or revoked worker has left under a ref, and gives the ref. It takes no part in the outcome. */
export async function keepLateWork(runtime: Runtime, task: Actor<'task'>, worktree: Worktree): Promise<string | null> {
  if (!worktree.commit || !existsSync(worktree.path)) return null;
  const { resources } = await toolsOf(runOf(runtime, task));
  const { tree } = await readWorktree(resources, worktree);
  if (tree === (await revision(resources.git, worktree.commit)).tree) return null;
  const ref = `${archiveRefs(task.id)}/late-${tree.slice(0, 12)}`;
  await resources.git.run(['update-ref', ref, await makeCommit(resources.git, tree, [worktree.commit], 'Late work')]);
  resources.note(`What a late or revoked worker left is kept as ${ref}`);
  return ref;
}

/** Removes the worktrees of executions that have ended, once all that is in them has a ref. */
export async function pruneOutside(runtime: Runtime): Promise<string[]> {
  const removed: string[] = [];
  for (const worktree of runtime.pool.retired()) {
    const task = runtime.engine.find('task', worktree.name.slice(0, worktree.name.lastIndexOf('-')));
    if (!task || worktree.owner) continue;
    worktree.owner = 'prune';
    try {
      await keepLateWork(runtime, task, worktree);
      await runtime.pool.remove(worktree);
      removed.push(worktree.path);
    } catch (error) {
      worktree.owner = null;
      console.error(`signalbox: ${worktree.path} is left alone: ${messageOf(error)}`);
    }
  }
  return removed;
}
