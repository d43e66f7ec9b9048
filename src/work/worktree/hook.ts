import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { failureExcerpt } from '../../checks/failure.js';
import { borrowRepository } from '../../git/borrow.js';
import { howItEnded } from '../commands.js';
import { runGateCommand } from '../gate-command.js';
import { once } from '../once.js';
import type { Resources } from '../resources.js';
import { gitIn } from './checkout.js';
import type { TreeChange } from './history.js';
import { indexOf } from './index-file.js';
import type { Worktree } from './pool.js';
import { placeOf } from './prepare.js';
import { readWorktree } from './read.js';

const ROUNDS = 2;

/**
 * Runs the pre-commit hook on the whole change, and once more if it rewrote files and failed.
 * The hook gets a temporary git folder, since hooks such as lint-staged write refs, which confinement would refuse.
 */
export async function passHook(
  resources: Resources,
  worktree: Worktree,
  hook: string,
  change: TreeChange,
): Promise<{ tree: string; hookRejection: string | null }> {
  const place = placeOf(worktree);
  const putInPlace = (tree: string): Promise<string> =>
    gitIn(resources, worktree).run(['read-tree', '--reset', '-u', tree]);
  const stage = async (tree: string): Promise<string> => {
    await putInPlace(tree);
    const folder = join(place.scratch, 'hook.git');
    borrowRepository(resources.repository.commonDir, folder, place.path);
    copyFileSync(indexOf(worktree), join(folder, 'index'));
    return resources.git.in(place.path).run(['update-ref', '--no-deref', 'HEAD', change.start.commit]);
  };

  for (let round = 1, before = change.tree; ; round++) {
    await once(resources, `staged-${round}`, z.string(), () => stage(before));
    // A hook that is interrupted may have stashed the work and not restored it, so put the work back.
    const result = await runGateCommand(resources, place, `hook-${round}`, [hook]).catch(async (error: unknown) => {
      await putInPlace(change.tree);
      throw error;
    });
    const { tree } = await once(resources, `hooked-${round}`, z.object({ tree: z.string() }), () =>
      readWorktree(resources, worktree),
    );
    if (result.code === 0) return { tree, hookRejection: null };
    if (result.stopped || round === ROUNDS || tree === before || tree === change.start.tree) {
      const hookRejection = `The pre-commit hook ${howItEnded(result)}:\n${failureExcerpt(result.output, 4000)}`;
      return { tree: before, hookRejection };
    }
    before = tree;
  }
}
