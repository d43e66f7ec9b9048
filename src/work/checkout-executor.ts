import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { makeCommit, revision, type Revision } from '../git/commits.js';
import { runCoder } from './agent/code.js';
import type { Executor } from './executor.js';
import { localExecutor } from './local-executor.js';
import { once } from './once.js';
import type { Resources } from './resources.js';
import { commitOf } from './worktree/capture.js';
import { freePort } from './worktree/prepare.js';

/** The tree of the user's checkout as it is now, read through an index of our own so that theirs is not touched. */
async function treeOfCheckout(resources: Resources): Promise<string> {
  const index = join(resources.dir, 'index');
  mkdirSync(resources.dir, { recursive: true });
  rmSync(`${index}.lock`, { force: true });
  const git = resources.git.in(resources.setup.root, { GIT_INDEX_FILE: index });
  await git.run(['read-tree', 'HEAD']);
  await git.run(['add', '--all']);
  await git.run([
    '--literal-pathspecs',
    'reset',
    '--quiet',
    'HEAD',
    '--',
    '.signalbox',
    ...resources.setup.protocol.copy,
  ]);
  return git.run(['write-tree']);
}

/** The checkout with its uncommitted changes, as a commit that no branch points to. */
export async function snapshotCheckout(resources: Resources): Promise<Revision> {
  const git = resources.git.in(resources.setup.root);
  const head = await revision(git, await git.run(['rev-parse', 'HEAD']));
  const tree = await treeOfCheckout(resources);
  return tree === head.tree
    ? head
    : { tree, commit: await makeCommit(git, tree, [head.commit], 'Uncommitted changes') };
}

/** For `--no-isolation`: the coder edits the user's checkout. Its work is still judged in a clean worktree. */
export const checkoutExecutor: Executor = {
  ...localExecutor,
  prepare: () => Promise.resolve(),
  async code(resources, assignment, prompt, onSilence) {
    const scratch = join(resources.setup.home, 'scratch', assignment.taskId);
    const port = await once(resources, 'port', z.number(), () => freePort(resources.pool.portsInUse()));
    const coded = await runCoder(
      resources,
      { path: resources.setup.root, gitDir: scratch, scratch, port },
      assignment,
      prompt,
      onSilence,
    );
    rmSync(scratch, { recursive: true, force: true });
    return coded;
  },
  async capture(resources, assignment) {
    const start = await revision(resources.git, assignment.start);
    return {
      commit: await commitOf(resources, assignment, start, await treeOfCheckout(resources)),
      hookRejection: null,
    };
  },
};
