// Which repository a state folder belongs to. The folder is copied or moved with its repository, but names old paths.
import { existsSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import * as z from 'zod/mini';
import { stateDirOf } from '../git/repository.js';
import { listFolder, replaceFile, syncFolder } from '../system/files.js';
import { readStored, unlessDamaged } from './format.js';

const ownerSchema = z.object({
  commonDir: z.string(),
  /** Of the state folder. A move within a disk keeps both, and a copy has another inode. */
  device: z.optional(z.string()),
  inode: z.optional(z.string()),
  /** It is a copy, and the jobs that were under way in the original have yet to be cancelled here. */
  inheritsJobs: z.optional(z.boolean()),
});

export type Owner = z.infer<typeof ownerSchema>;

const ownerPath = (commonDir: string): string => join(stateDirOf(commonDir), 'owner.json');

export const recordedOwner = (commonDir: string): Owner | null =>
  unlessDamaged(() => readStored(ownerPath(commonDir), { schema: ownerSchema }));

function presentOwner(commonDir: string): Owner {
  const stats = statSync(stateDirOf(commonDir), { bigint: true, throwIfNoEntry: false });
  return { commonDir, device: stats?.dev.toString(), inode: stats?.ino.toString() };
}

/** Format 1 recorded no owner, but each worktree's record names a folder inside the git folder. */
function ownerByWorktrees(commonDir: string): Owner | null {
  const folder = join(stateDirOf(commonDir), 'worktrees');
  const schema = z.object({ gitDir: z.string() });
  for (const name of listFolder(folder).filter((each) => each.endsWith('.json'))) {
    const record = unlessDamaged(() => readStored(join(folder, name), { schema }));
    if (record) return { commonDir: dirname(dirname(record.gitDir)) };
  }
  return null;
}

/** The repository that this state was written for, if that is another than this one. */
export function formerOwner(commonDir: string): Owner | null {
  const owner = recordedOwner(commonDir) ?? ownerByWorktrees(commonDir);
  if (!owner || owner.commonDir === commonDir) return null;
  // One folder can have two paths, as under a bind mount.
  const [here, there] = [presentOwner(commonDir), presentOwner(owner.commonDir)];
  return here.device === there.device && here.inode === there.inode ? null : owner;
}

/** Whether the state was copied from its former owner, and not moved. */
export function isCopyOf(former: Owner, commonDir: string): boolean {
  if (former.inode === undefined) return existsSync(stateDirOf(former.commonDir));
  const here = presentOwner(commonDir);
  return (
    recordedOwner(former.commonDir)?.inode === former.inode ||
    (here.device === former.device && here.inode !== former.inode)
  );
}

export function recordOwner(commonDir: string, inheritsJobs = false): void {
  const owner = { ...presentOwner(commonDir), inheritsJobs };
  if (JSON.stringify(recordedOwner(commonDir)) === JSON.stringify(owner)) return;
  replaceFile(ownerPath(commonDir), JSON.stringify(owner));
  syncFolder(stateDirOf(commonDir));
}
