import { ABANDONED_REFS, listRefs, updateRefs } from '../../git/branches.js';
import { Git } from '../../git/git.js';
import type { Handler } from './handler.js';
import { pruneOutside } from './late-work.js';

export const prune: Handler<'prune'> = async (runtime) => {
  const { pool, commonDir } = runtime;
  const git = new Git(commonDir, { PATH: process.env.PATH, HOME: process.env.HOME, GIT_DIR: commonDir });
  const refs = (await listRefs(git, [ABANDONED_REFS])).map(({ ref }) => ref);
  await updateRefs(
    git,
    refs.map((ref) => `delete ${ref}`),
  );
  const worktrees = [...(await pruneOutside(runtime)), ...(await pool.prune())];
  return () => ({ worktrees, refs });
};
