// What decides whether `prepare` has to run again. The protocol's `inputs` cannot be enough: an install may run a
// script that builds from the sources. So the files that it really reads are found by their access times, and count too.

import { lstatSync, lutimesSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import * as z from 'zod/mini';
import { pathMatcher } from '../../checks/guards/globs.js';
import { prepareFields } from '../../config/fields.js';
import { readStored, unlessDamaged } from '../../store/format.js';
import { digest } from '../../system/digest.js';
import { stampOf, unlessMissing } from '../../system/files.js';
import type { Resources } from '../resources.js';
import { gitIn } from './checkout.js';
import type { Worktree } from './pool.js';

/** Null where the file system keeps no access times. */
const readsSchema = z.object({
  reads: z.nullable(z.object({ files: z.array(z.string()), folders: z.array(z.string()) })),
});
type Reads = z.infer<typeof readsSchema>['reads'];

/** Installers look for these, so adding one changes an install that has never read it. */
const LOOKED_FOR = pathMatcher([
  '**/{.npmrc,.yarnrc,.yarnrc.yml,.pnpmfile.cjs,bunfig.toml,binding.gyp,setup.py,uv.toml}',
]);
const PLAIN_INSTALL = /^(npm (ci|install)|(pnpm|yarn|bun) install|cargo fetch|go mod download)( -[\w=-]+)*$/;
const RUNS_CODE = '"((pre|post)?(install|prepare)|prepublish|patchedDependencies)" *:|"(file|patch):';

const pathOf = (entry: string): string => entry.slice(entry.indexOf('\t') + 1);
const trackedEntries = (resources: Resources, worktree: Worktree): Promise<string[]> =>
  gitIn(resources, worktree).list(['ls-files', '-z', '--stage']);

function foldersOf(files: string[]): string[] {
  const folders = new Set<string>();
  for (const file of files)
    for (let at = dirname(file); at !== '.' && !folders.has(at); at = dirname(at)) folders.add(at);
  return [...folders];
}

function forgetAccess(path: string): void {
  const stat = unlessMissing(() => lstatSync(path));
  if (stat) lutimesSync(path, 0, stat.mtimeMs / 1000);
}

/** One that is gone, or that `prepare` has replaced, counts as read. */
const wasAccessed = (path: string): boolean => unlessMissing(() => lstatSync(path))?.atimeMs !== 0;

function keepsAccessTimes({ path }: Worktree): boolean {
  const probe = `${path}.probe`;
  writeFileSync(probe, 'x');
  forgetAccess(probe);
  readFileSync(probe);
  const keeps = wasAccessed(probe);
  rmSync(probe);
  return keeps;
}

/** Runs `prepare`, and notes which tracked files it read and which folders it listed. */
export async function recordingReads<T>(
  resources: Resources,
  worktree: Worktree,
  isRunning: boolean,
  run: () => Promise<T>,
): Promise<T> {
  if (!resources.setup.protocol.prepare?.inputs.length) return run();
  const files = (await trackedEntries(resources, worktree)).map(pathOf);
  const folders = foldersOf(files);
  const inWorktree = (path: string): string => join(worktree.path, path);
  if (!isRunning) for (const path of [...files, ...folders]) forgetAccess(inWorktree(path));
  const result = await run();
  const accessed = (paths: string[]): string[] => paths.filter((path) => wasAccessed(inWorktree(path)));
  const reads: Reads = keepsAccessTimes(worktree) ? { files: accessed(files), folders: accessed(folders) } : null;
  writeFileSync(resources.pool.readsOf(worktree), JSON.stringify({ reads }));
  // Else git would take every file for changed, and write it anew with a time that is later than the products'.
  await gitIn(resources, worktree).attempt(['update-index', '-q', '--ignore-submodules', '--refresh']);
  return result;
}

/** Whether the command is known to read nothing but its manifests. */
async function isPlainInstall(resources: Resources, worktree: Worktree, command: string): Promise<boolean> {
  if (!PLAIN_INSTALL.test(command)) return false;
  const search = ['grep', '--quiet', '--cached', '-E', RUNS_CODE, '--', '*package.json', 'pnpm-workspace.yaml'];
  return (await gitIn(resources, worktree).attempt(search)).code === 1;
}

/** The names in these folders. A file that is added to one changes what a script finds there. */
function namesIn(folders: Set<string>, files: string[]): string[] {
  return [...files, ...foldersOf(files)].filter((path) => folders.has(dirname(path)));
}

/** A digest of all that `prepare` depends on in the worktree's commit. Null when it must run for every tree. */
export async function inputsDigest(resources: Resources, worktree: Worktree): Promise<string | null> {
  const { root, protocol } = resources.setup;
  const { prepare, copy } = protocol;
  if (!prepare || prepare.inputs.length === 0) return null;
  const known = unlessDamaged(() => readStored(resources.pool.readsOf(worktree), { schema: readsSchema }));
  if (!known) return null;
  const tracked = await trackedEntries(resources, worktree);
  const copied = copy.map((file) => stampOf(join(root, file)));
  const { reads } = known;
  if (!reads && !(await isPlainInstall(resources, worktree, prepare.command)))
    return digest([prepareFields(prepare), tracked, copied]);

  const isListed = pathMatcher(prepare.inputs);
  const isNamed = (path: string): boolean => isListed(path) || LOOKED_FOR(path);
  const read = new Set(reads?.files);
  // Submodule commits count too, since a submodule may hold inputs.
  const inputs = tracked.filter(
    (entry) => entry.startsWith('160000') || isNamed(pathOf(entry)) || read.has(pathOf(entry)),
  );
  // Every installer lists the root. That counts only if it went on to read a file there which the protocol does not name.
  const folders = new Set([...(reads?.folders ?? []), ...[...read].filter((path) => !isNamed(path)).map(dirname)]);
  return digest([prepareFields(prepare), inputs, namesIn(folders, tracked.map(pathOf)), copied]);
}
