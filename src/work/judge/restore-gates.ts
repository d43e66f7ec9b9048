import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { oldPathOf } from '../../checks/diff.js';
import type { GateEdits } from '../../checks/guards/gate-files.js';
import type { GuardInput } from '../../checks/guards/input.js';
import { withOldScripts } from '../../checks/guards/manifest.js';
import { makeCommit, type Revision } from '../../git/commits.js';
import { once } from '../once.js';
import type { Resources } from '../resources.js';

const revisionSchema = z.object({ commit: z.string(), tree: z.string() });

/** A commit, on no branch, of the work's code with the base's version of its gates. */
export function restoreGates(
  resources: Resources,
  input: GuardInput,
  { start, commit }: { start: string; commit: string },
  { undone, scripts }: GateEdits,
): Promise<Revision> {
  return once(resources, 'old-gates-commit', revisionSchema, async () => {
    const index = join(resources.dir, 'old-gates.index');
    mkdirSync(resources.dir, { recursive: true, mode: 0o700 });
    rmSync(`${index}.lock`, { force: true });
    const git = resources.git.with({ GIT_INDEX_FILE: index });
    const oldPaths = new Set(undone.map(oldPathOf));
    const onBase = await git.list(['ls-tree', '-r', '-z', '--full-tree', start]);
    const entries = [
      // Mode 0 takes a path out.
      ...undone.map(({ path }) => `0 ${'0'.repeat(start.length)}\t${path}`),
      ...onBase.filter((entry) => oldPaths.has(entry.slice(entry.indexOf('\t') + 1))),
    ];
    for (const [path, names] of scripts) {
      const text = await withOldScripts(input, path, names);
      entries.push(`100644 ${await git.run(['hash-object', '-w', '--stdin'], { input: text })}\t${path}`);
    }
    await git.run(['read-tree', commit]);
    await git.run(['update-index', '-z', '--index-info'], { input: `${entries.join('\0')}\0` });
    const tree = await git.run(['write-tree']);
    return { tree, commit: await makeCommit(git, tree, [start], "The work, with the base's tests") };
  });
}
