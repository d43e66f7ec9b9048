import { once as nextEvent } from 'node:events';
import { cpSync, existsSync, lstatSync, rmSync, writeFileSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { basename, dirname, join } from 'node:path';
import * as z from 'zod/mini';
import { failureExcerpt } from '../../checks/failure.js';
import { readStored, unlessDamaged } from '../../store/format.js';
import { wasLaunched } from '../../system/children/child.js';
import { FaultError } from '../../system/errors.js';
import { listFolder, unlessMissing } from '../../system/files.js';
import { retryWithPermissions } from '../../system/permissions.js';
import { isInside, realPath } from '../../system/real-path.js';
import type { CommandPlace } from '../access.js';
import { howItEnded, shell } from '../commands.js';
import { runGateCommand } from '../gate-command.js';
import type { Resources } from '../resources.js';
import { checkOut, gitsIn, removeUntracked } from './checkout.js';
import { scratchOf, type Worktree } from './pool.js';
import { inputsDigest, recordingReads } from './prepare-inputs.js';
import type { Submodule } from './submodules.js';

export function placeOf(worktree: Worktree): CommandPlace {
  return { path: worktree.path, gitDir: worktree.gitDir ?? '', scratch: scratchOf(worktree), port: worktree.port };
}

export async function freePort(taken: number[]): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await nextEvent(server, 'listening');
  const { port } = server.address() as AddressInfo;
  server.close();
  return taken.includes(port) ? freePort(taken) : port;
}

export function fileStamp(worktree: Worktree, file: string): string {
  const stat = unlessMissing(() => lstatSync(join(worktree.path, file)));
  return stat ? `${stat.size} ${stat.mtimeMs}` : '';
}

const MANIFEST = { schema: z.array(z.tuple([z.string(), z.string()])) };

/** What `prepare` made, each file with its stamp. Null if that is not known. */
function readManifest(resources: Resources, worktree: Worktree): Map<string, string> | null {
  const entries = worktree.prepared && unlessDamaged(() => readStored(resources.pool.manifestOf(worktree), MANIFEST));
  return entries ? new Map(entries) : null;
}

/** The files that `prepare` made and nobody has changed since. They are not the coder's work. */
export function untouchedProducts(resources: Resources, worktree: Worktree): string[] {
  return [...(readManifest(resources, worktree) ?? [])].flatMap(([file, stamp]) =>
    fileStamp(worktree, file) === stamp ? file : [],
  );
}

/** Files, and folders that hold none. */
async function untracked(resources: Resources, worktree: Worktree, submodules: Submodule[]): Promise<string[]> {
  const lists = gitsIn(resources, worktree, submodules).map(async ([prefix, git]) => {
    const others = ['ls-files', '-z', '--others'];
    const [files, tops] = await Promise.all([git.list(others), git.list([...others, '--directory'])]);
    const empty = tops.filter((top) => top.endsWith('/') && !files.some((file) => file.startsWith(top)));
    return [...files, ...empty].map((path) => prefix + path);
  });
  return (await Promise.all(lists)).flat();
}

/** Removes all untracked files but those that `prepare` made. If its inputs or its products have changed, those go too. */
async function removeStrayFiles(resources: Resources, worktree: Worktree, submodules: Submodule[]): Promise<void> {
  const products = readManifest(resources, worktree);
  if (products && worktree.prepared === (await inputsDigest(resources, worktree))) {
    const present = await untracked(resources, worktree, submodules);
    const intact = new Set(
      present.filter((file) => products.has(file) && products.get(file) === fileStamp(worktree, file)),
    );
    if (intact.size === products.size) {
      const strayFiles = present.filter((file) => !intact.has(file));
      return retryWithPermissions([worktree.path], () =>
        strayFiles.forEach((file) => removeWithEmptyParents(worktree.path, file)),
      );
    }
  }
  worktree.prepared = null;
  await removeUntracked(resources, worktree, submodules);
}

function removeWithEmptyParents(root: string, file: string): void {
  rmSync(join(root, file), { recursive: true, force: true });
  const parent = dirname(file);
  if (parent !== '.' && listFolder(join(root, parent)).length === 0) removeWithEmptyParents(root, parent);
}

function copyFiles({ setup }: Resources, worktree: Worktree): void {
  for (const file of setup.protocol.copy) {
    const [from, to] = [join(setup.root, file), join(worktree.path, file)];
    // A link in the commit must not lead the copy out of the worktree.
    if (!existsSync(from) || !isInside(realPath(worktree.path), realPath(dirname(to)))) continue;
    rmSync(to, { recursive: true, force: true });
    cpSync(from, to, { recursive: true, dereference: true });
  }
}

async function prepare(resources: Resources, worktree: Worktree, command: string): Promise<void> {
  const { limits, copy } = resources.setup.protocol;
  const name = `prepare-${basename(worktree.owner ?? '')}${worktree.round ? `-${worktree.round}` : ''}`;
  resources.log([`prepare: ${command}`]);
  const holder = join(resources.dir, name);
  // `prepare` needs a check slot. For a check's worktree, the caller already holds one.
  if (worktree.purpose !== 'check')
    await resources.checks.acquire(holder, { limit: limits.checks, priority: resources.priority }, resources.signal);
  const result = await recordingReads(resources, worktree, wasLaunched(holder), () =>
    runGateCommand(resources, placeOf(worktree), name, shell(command)),
  ).finally(() => resources.checks.release(holder));
  // Undo what `prepare` changed in tracked files, or it would be judged or captured as the coder's work.
  const submodules = await checkOut(resources, worktree, worktree.commit ?? '');
  if (result.code !== 0) {
    throw new FaultError(
      'prepare_failed',
      `\`${command}\` ${howItEnded(result)}. Repair the cause, or \`prepare\` in the protocol, then retry.\n${failureExcerpt(result.output, 3000)}`,
    );
  }
  const isCopy = (file: string): boolean => copy.some((path) => isInside(join('/', path), join('/', file)));
  const products = (await untracked(resources, worktree, submodules)).filter((file) => !isCopy(file));
  writeFileSync(
    resources.pool.manifestOf(worktree),
    JSON.stringify(products.map((file) => [file, fileStamp(worktree, file)])),
  );
  worktree.prepared = (await inputsDigest(resources, worktree)) ?? 'always';
}

/** Leaves a worktree holding only this commit, the `copy` files and what `prepare` made. It picks up where a crash left it. */
export async function prepareWorktree(resources: Resources, worktree: Worktree, commit: string): Promise<void> {
  const { pool, setup } = resources;
  if (
    worktree.stage === 'unset' ||
    worktree.stage === 'kept' ||
    worktree.commit !== commit ||
    !existsSync(worktree.path)
  ) {
    await removeStrayFiles(resources, worktree, await checkOut(resources, worktree, commit));
    copyFiles(resources, worktree);
    for (const name of listFolder(scratchOf(worktree)))
      rmSync(join(scratchOf(worktree), name), { recursive: true, force: true });
    const stage = setup.protocol.prepare && !worktree.prepared ? 'checked_out' : 'ready';
    pool.update(worktree, { commit, stage, port: await freePort(pool.portsInUse()) });
  }
  if (worktree.stage !== 'checked_out') return;
  if (setup.protocol.prepare) await prepare(resources, worktree, setup.protocol.prepare.command);
  pool.update(worktree, { stage: 'ready' });
}
