import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Git } from '../../git/git.js';
import { isRealFolder } from '../../system/real-path.js';
import { restorePermissions } from '../../system/permissions.js';
import type { Resources } from '../resources.js';
import { gitIn } from './checkout.js';
import { isIndexTrusted, mendIndex, trustIndex, updateIndex } from './index-file.js';
import type { Worktree } from './pool.js';
import { untouchedProducts } from './prepare.js';
import { captureSubmodules, gitlinksOf } from './submodules.js';

/** Turns repositories inside the worktree into plain files. git would record each as a gitlink, and its files would be lost. */
async function flattenRepositories(resources: Resources, worktree: Worktree, paths: string[]): Promise<void> {
  await updateIndex(gitIn(resources, worktree), '--force-remove', paths);
  for (const path of paths) {
    rmSync(join(worktree.path, path, '.git'), { recursive: true, force: true });
    resources.note(`${path} was a repository of its own, and is taken in as plain files.`);
  }
}

const repositoriesAmong = ({ path: root }: Worktree, paths: string[]): string[] =>
  paths.filter((path) => isRealFolder(root, path) && existsSync(join(root, path, '.git')));

async function flattenStaged(resources: Resources, worktree: Worktree, gitlinks: string[]): Promise<void> {
  const filled = repositoriesAmong(worktree, gitlinks);
  if (filled.length === 0) return;
  const known = (await gitlinksOf(resources.git, worktree.commit ?? '')).map(({ path }) => path);
  const added = filled.filter((path) => !known.includes(path));
  await flattenRepositories(resources, worktree, added);
  for (const path of filled.filter((each) => known.includes(each)))
    resources.note(`The coder fetched the submodule ${path} itself. Edits inside it are not captured.`);
}

async function flattenUntracked(resources: Resources, worktree: Worktree): Promise<void> {
  const untracked = await gitIn(resources, worktree).list(['ls-files', '-z', '--others', '--exclude-standard']);
  const nested = untracked.flatMap((path) => (path.endsWith('/') ? path.slice(0, -1) : []));
  if (nested.length === 0) return;
  await flattenRepositories(resources, worktree, nested);
  await flattenUntracked(resources, worktree);
}

/** Unstages files that only look changed, because they were committed without the conversion that .gitattributes asks for. */
async function dropConversions(git: Git, { path: root, commit }: Worktree): Promise<void> {
  if (!existsSync(join(root, '.gitattributes'))) return;
  const raw = await git.run(['diff-index', '--cached', '--raw', '-z', '--no-renames', commit ?? '']);
  if (raw.includes('.gitattributes\0')) return;
  const changed = [...raw.matchAll(/:(100\d+) \1 (\w+) \w+ M\0([^\0\r\n"]+)\0/g)];
  if (changed.length === 0) return;
  const input = changed.map(([, , , path]) => `${path}\n`).join('');
  const asBytes = (await git.attempt(['hash-object', '--no-filters', '--stdin-paths'], { input })).stdout.split('\n');
  const same = changed.flatMap(([, mode, old, path], at) => (asBytes[at] === old ? `${mode} ${old}\t${path}\n` : []));
  if (same.length > 0) await git.run(['update-index', '--index-info'], { input: same.join('') });
}

/** The tree of the index, less the `copy` files and what `prepare` made. */
export async function stagedTree(resources: Resources, worktree: Worktree): Promise<string> {
  const git = gitIn(resources, worktree);
  await updateIndex(git, '--force-remove', untouchedProducts(resources, worktree));
  const { copy } = resources.setup.protocol;
  if (copy.length > 0) await git.run(['--literal-pathspecs', 'reset', '--quiet', worktree.commit ?? '', '--', ...copy]);
  return git.run(['write-tree']);
}

/** Stages all that a worktree holds. `editedSubmodules` have work that the tree cannot hold. */
export async function readWorktree(
  resources: Resources,
  worktree: Worktree,
): Promise<{ tree: string; editedSubmodules: string[] }> {
  const git = gitIn(resources, worktree);
  const wasTrusted = isIndexTrusted(worktree);
  // A lock here is stale, since the coder has ended. And the engine's git must not use settings that the coder made.
  for (const name of ['index.lock', 'config.worktree']) rmSync(join(worktree.gitDir ?? '', name), { force: true });
  const gitlinks = await mendIndex(git, worktree);
  const products = existsSync(join(worktree.path, '.gitmodules')) ? untouchedProducts(resources, worktree) : [];
  const editedSubmodules = await captureSubmodules(resources, worktree, git, gitlinks, products);
  await flattenStaged(resources, worktree, gitlinks ?? []);

  const { code, stderr } = await git.with({ LC_ALL: 'C' }).attempt(['add', '--all']);
  const embedded = [...stderr.matchAll(/adding embedded git repository: (.*)/g)].map(([, path = '']) => path);
  if (code !== 0 || embedded.length > 0 || stderr.includes('Permission denied')) {
    restorePermissions(worktree.path);
    await flattenRepositories(resources, worktree, repositoriesAmong(worktree, embedded));
    await flattenUntracked(resources, worktree);
    await git.run(['add', '--all']);
  }
  await dropConversions(git, worktree);
  const tree = await stagedTree(resources, worktree);
  if (wasTrusted) trustIndex(worktree);
  return { tree, editedSubmodules };
}
