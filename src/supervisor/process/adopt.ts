// Makes state that came with a moved or copied repository its own. Each step may be repeated after a crash.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { stateDirOf } from '../../git/repository.js';
import { belongsElsewhere, linkedWorktrees } from '../../git/worktrees.js';
import { formerOwner, isCopyOf, recordOwner } from '../../store/owner.js';
import { supervisorPath } from '../../store/paths.js';
import { rewritePaths } from '../../store/rewrite-paths.js';
import { isInside } from '../../system/real-path.js';
import { Pool } from '../../work/worktree/pool.js';

/** The checkout that holds a git folder. For a submodule's, that is the outer repository's. */
const topOf = (commonDir: string): string => commonDir.replace(/\/\.git(\/.*)?$/, '');

/** The deepest folder decides, so that a copy inside its original is not moved twice. */
function pathMapper(moves: [string, string][]): (path: string) => string {
  const deepestFirst = moves.toSorted(([a], [b]) => b.length - a.length);
  return (path) => {
    const move = deepestFirst.find(([from]) => isInside(from, path));
    return move ? move[1] + path.slice(move[0].length) : path;
  };
}

/** Call it with the supervisor's lock in hand. */
export function adoptState(commonDir: string): void {
  const former = formerOwner(commonDir);
  if (!former) return;
  const stateDir = stateDirOf(commonDir);
  const isCopy = isCopyOf(former, commonDir);
  const [from, top] = [topOf(former.commonDir), topOf(commonDir)];
  const moves: [string, string][] = [[from, top]];
  if (isInside(from, top)) moves.push([top, top]);
  const inRepository = pathMapper(moves);

  rmSync(supervisorPath(stateDir), { force: true });
  // These name the original's processes and workflows, which the copy must neither follow nor end.
  if (isCopy) for (const name of ['run', 'fleet']) rmSync(join(stateDir, name), { recursive: true, force: true });
  const pool = new Pool({ commonDir, stateDir }, inRepository);
  if (isCopy) {
    const own = pool.pathsInCopy();
    const theirs = linkedWorktrees(commonDir).filter((path) => !own.has(path) && belongsElsewhere(commonDir, path));
    // Work that was submitted from another checkout of the original now belongs to this one.
    moves.push(...own, ...theirs.map((path): [string, string] => [path, top]));
  }
  rewritePaths(stateDir, pathMapper(moves));
  if (isCopy) pool.leaveOriginal(stateDirOf(former.commonDir));
  else pool.followMove();
  recordOwner(commonDir, isCopy);
}
