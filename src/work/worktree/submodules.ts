import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { borrowRepository } from '../../git/borrow.js';
import { archive } from '../../git/branches.js';
import { findRevision, makeCommit, revision } from '../../git/commits.js';
import type { Git } from '../../git/git.js';
import { gitFolderOf } from '../../git/worktrees.js';
import { digest } from '../../system/digest.js';
import { FaultError } from '../../system/errors.js';
import { isInside, isRealFolder } from '../../system/real-path.js';
import { shellQuote } from '../../system/text.js';
import type { Resources } from '../resources.js';
import { updateIndex } from './index-file.js';
import type { Worktree } from './pool.js';

/** The author of commits in a submodule, where the user may have set no identity. */
const AS_SIGNALBOX = {
  ...{ GIT_AUTHOR_NAME: 'Signalbox', GIT_AUTHOR_EMAIL: '' },
  ...{ GIT_COMMITTER_NAME: 'Signalbox', GIT_COMMITTER_EMAIL: '' },
};

export interface Submodule {
  /** From the worktree's root. */
  path: string;
  commit: string;
  /** The git folder of the user's copy. It is never fetched from the URL in .gitmodules, which a coder can change. */
  source: string;
  nested: boolean;
}

export async function gitlinksOf(git: Git, commit: string): Promise<{ path: string; commit: string }[]> {
  return (await git.list(['ls-tree', '-r', '-z', commit])).flatMap((entry) => {
    const [, pinned, path] = /^160000 commit (\w+)\t(.*)$/s.exec(entry) ?? [];
    return pinned && path ? { path, commit: pinned } : [];
  });
}

function sourceOf({ setup, repository }: Resources, path: string): string | undefined {
  const folders = [gitFolderOf(join(setup.root, path)), join(repository.commonDir, 'modules', path)];
  return folders.find((folder) => existsSync(join(folder, 'objects')));
}

async function listed(resources: Resources, git: Git, commit: string, parent: string): Promise<Submodule[]> {
  const found: Submodule[] = [];
  for (const link of await gitlinksOf(git, commit)) {
    const path = join(parent, link.path);
    const source = sourceOf(resources, path);
    if (!source) continue;
    const inSource = resources.git.in(source, { GIT_DIR: source, GIT_WORK_TREE: source });
    if (!(await findRevision(inSource, link.commit))) {
      const hint = `Your copy of the submodule ${path} lacks ${link.commit}. Fetch it there, then retry.`;
      throw new FaultError('submodule_missing', hint);
    }
    found.push(
      { ...link, path, source, nested: parent !== '' },
      ...(await listed(resources, inSource, link.commit, path)),
    );
  }
  return found;
}

const hasSubmodules = ({ path }: Worktree): boolean => existsSync(join(path, '.gitmodules'));

/** Those of the commit's submodules that the user has, parents first. */
const submodulesOf = (resources: Resources, worktree: Worktree, commit: string): Promise<Submodule[]> =>
  hasSubmodules(worktree) ? listed(resources, resources.git, commit, '') : Promise.resolve([]);

const folderOf = ({ gitDir }: Worktree, { path }: Submodule): string =>
  join(gitDir ?? '', 'modules', digest(path).slice(0, 16));

/** A coder can write to a submodule's git folder, so the engine reads it with the settings of the user's copy. */
export function gitInSubmodule(resources: Resources, worktree: Worktree, submodule: Submodule): Git {
  const path = join(worktree.path, submodule.path);
  const index = join(folderOf(worktree, submodule), 'index');
  return resources.git.in(path, { GIT_DIR: submodule.source, GIT_WORK_TREE: path, GIT_INDEX_FILE: index });
}

export async function checkOutSubmodules(
  resources: Resources,
  worktree: Worktree,
  commit: string,
): Promise<Submodule[]> {
  const submodules = await submodulesOf(resources, worktree, commit);
  for (const submodule of submodules) {
    const path = join(worktree.path, submodule.path);
    borrowRepository(submodule.source, folderOf(worktree, submodule), path);
    await resources.git.in(path).run(['checkout', '--quiet', '--force', '--detach', submodule.commit]);
  }
  return submodules;
}

/**
 * Halts early if the user's checkout lacks a submodule.
 * Otherwise tests would fail on the empty folder after a coder was paid.
 */
export async function requireSubmodules(resources: Resources, worktree: Worktree, commit: string): Promise<void> {
  if (!hasSubmodules(worktree)) return;
  const [declared, own] = await Promise.all(
    [['--blob', `${commit}:.gitmodules`], []].map(async (from) =>
      (await resources.git.attempt(['config', '-z', ...from, '--get-regexp', '^submodule\\.'])).stdout.split('\0'),
    ),
  );
  const settings = [...(declared ?? []), ...(own ?? [])];
  for (const { path } of await gitlinksOf(resources.git, commit)) {
    const name = settings.find((setting) => setting.endsWith(`.path\n${path}`))?.split('.path\n')[0];
    if (!name || sourceOf(resources, path) || settings.includes(`${name}.update\nnone`)) continue;
    throw new FaultError(
      'submodule_missing',
      `Your checkout lacks the submodule ${path}. Run \`git submodule update --init --recursive\`, or ` +
        `\`git config ${shellQuote(`${name}.update`)} none\` if tasks do not need it. Then retry.`,
    );
  }
}

/**
 * Stages each submodule at the commit that it is on, if the user has that commit. Anything more is work for another
 * repository: it is kept there, under a ref. Gives the submodules that had such work.
 */
export async function captureSubmodules(
  resources: Resources,
  worktree: Worktree,
  git: Git,
  gitlinks: string[] | null,
  products: string[],
): Promise<string[]> {
  // Skips a submodule that the coder has removed from the index.
  const submodules = (await submodulesOf(resources, worktree, worktree.commit ?? '')).filter(
    ({ path }) => isRealFolder(worktree.path, path) && (gitlinks?.some((link) => isInside(link, path)) ?? true),
  );
  // Remove each `.git`, or `git add` would run git inside the submodule with settings that the coder wrote.
  for (const { path } of submodules) rmSync(join(worktree.path, path, '.git'), { recursive: true, force: true });
  const edited: string[] = [];
  for (const submodule of submodules) {
    const { path, nested } = submodule;
    const inside = gitInSubmodule(resources, worktree, submodule);
    const head = await resources.git.with({ GIT_DIR: folderOf(worktree, submodule) }).attempt(['rev-parse', 'HEAD']);
    const moved = !nested && head.code === 0 && (await findRevision(inside, head.stdout.trim()));
    const known = moved || (await revision(inside, submodule.commit));
    if (!nested) await git.run(['update-index', '--add', '--replace', '--cacheinfo', '160000', known.commit, path]);

    await inside.run(['read-tree', known.commit]);
    await inside.run(['add', '--all']);
    const made = products.flatMap((file) => (file.startsWith(`${path}/`) ? file.slice(path.length + 1) : []));
    await updateIndex(inside, '--force-remove', made);
    const tree = await inside.run(['write-tree']);
    if (tree === known.tree) continue;
    const commit = await makeCommit(inside.with(AS_SIGNALBOX), tree, [known.commit], 'Edits inside a submodule');
    resources.note(
      `Edits inside ${path} are in that submodule, at ${await archive(inside, worktree.owner ?? '', commit)}.`,
    );
    edited.push(path);
  }
  return edited;
}
