import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { makeCommit, revision, type Revision } from '../git/commits.js';
import { commitOf } from './capture.js';
import { runCoder } from './code.js';
import { freePort } from './furnish.js';
import { localWorkshop } from './local.js';
import { once, type Scope } from './scope.js';
import type { Workshop } from './workshop.js';

/** The tree of the user's checkout as it is now, read through an index of our own so that theirs is not touched. */
async function treeOfCheckout(scope: Scope): Promise<string> {
  const index = join(scope.dir, 'index');
  mkdirSync(scope.dir, { recursive: true });
  rmSync(`${index}.lock`, { force: true });
  const git = scope.git.in(scope.setup.root, { GIT_INDEX_FILE: index });
  await git.run(['read-tree', 'HEAD']);
  await git.run(['add', '--all']);
  await git.run(['--literal-pathspecs', 'reset', '--quiet', 'HEAD', '--', '.signalbox', ...scope.setup.protocol.copy]);
  return git.run(['write-tree']);
}

/** The checkout with its uncommitted changes, as a commit that no branch points to. */
export async function snapshotCheckout(scope: Scope): Promise<Revision> {
  const git = scope.git.in(scope.setup.root);
  const head = await revision(git, await git.run(['rev-parse', 'HEAD']));
  const tree = await treeOfCheckout(scope);
  return tree === head.tree
    ? head
    : { tree, commit: await makeCommit(git, tree, [head.commit], 'Uncommitted changes') };
}

/** For `--no-isolation`: the coder edits the user's checkout. Its work is still judged in a clean worktree. */
export const checkoutWorkshop: Workshop = {
  ...localWorkshop,
  prepare: () => Promise.resolve(),
  async code(scope, assignment, prompt, onSilence) {
    const scratch = join(scope.setup.home, 'scratch', assignment.taskId);
    const port = await once(scope, 'port', () => freePort(scope.pool.portsInUse()));
    const coded = await runCoder(
      scope,
      { path: scope.setup.root, gitDir: scratch, scratch, port },
      assignment,
      prompt,
      onSilence,
    );
    rmSync(scratch, { recursive: true, force: true });
    return coded;
  },
  async capture(scope, assignment) {
    const start = await revision(scope.git, assignment.start);
    return { commit: await commitOf(scope, assignment, start, await treeOfCheckout(scope)), hookRejection: null };
  },
};
