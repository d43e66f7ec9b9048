import { installersFolders, isBelow, LARGEST_NEW_FILE_MB, strayFile, strayFolder } from '../../checks/guards/strays.js';
import type { Git } from '../../git/git.js';

export interface Strays {
  findings: string[];
  holds: (path: string) => boolean;
}

interface NewFiles {
  start: string;
  commit: string;
  added: string[];
  /** Sizes cost a git call, which a small diff does not need. */
  mayBeLarge: boolean;
  /** The task's spec and criteria. A large file that they name is wanted. */
  asked: string;
}

async function sizesIn(git: Git, commit: string): Promise<Map<string, number>> {
  const entries = await git.list(['ls-tree', '-r', '-l', '-z', '--full-tree', commit]);
  return new Map(
    entries.map((entry) => {
      const tab = entry.indexOf('\t');
      return [entry.slice(tab + 1), Number(entry.slice(0, tab).split(' ').at(-1))];
    }),
  );
}

/** New files that are too large, and folders of installed packages that the base does not track. */
export async function findStrays(git: Git, { start, commit, added, mayBeLarge, asked }: NewFiles): Promise<Strays> {
  const folders: string[] = [];
  for (const folder of installersFolders(added))
    if ((await git.attempt(['cat-file', '-e', `${start}:${folder}`])).code !== 0) folders.push(folder);
  const inFolder = (path: string): boolean => folders.some((folder) => isBelow(folder, path));
  const sizes = mayBeLarge ? await sizesIn(git, commit) : new Map<string, number>();
  const files = added.filter(
    (path) => (sizes.get(path) ?? 0) > LARGEST_NEW_FILE_MB * 2 ** 20 && !inFolder(path) && !asked.includes(path),
  );
  return {
    findings: [...folders.map(strayFolder), ...files.map((path) => strayFile(path, sizes.get(path) ?? 0))],
    holds: (path) => inFolder(path) || files.includes(path),
  };
}
