import { cpSync, existsSync, fdatasyncSync, lstatSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import * as z from 'zod/mini';
import { maybeText, number } from '../../../machines/schemas.js';
import { text } from '../../agents/fields.js';
import type { Repository } from '../../git/repository.js';
import { relink, removeHalfMade, removeWorktree } from '../../git/worktrees.js';
import { readStored, unlessDamaged } from '../../store/format.js';
import { digest } from '../../system/digest.js';
import { FaultError } from '../../system/errors.js';
import { listFolder, replaceFile, syncFolder, withFile } from '../../system/files.js';
import { isInside } from '../../system/real-path.js';

const RECORD_CHARS = 3072;

const worktreeSchema = z.object({
  name: text,
  /**
   * Coders and checks never share a worktree, so nothing a coder leaves behind can sway its judgement.
   * An outside worker's is never used again, since nothing can stop that worker from writing to it.
   */
  purpose: z.enum(['coder', 'check', 'outside']),
  path: text,
  /** Its own git folder; null until it has been made. */
  gitDir: maybeText,
  /** A task's id for a coder's worktree, else a name inside an effect's folder. */
  owner: maybeText,
  commit: maybeText,
  /** `used` and `kept` may hold work that is nowhere else. */
  stage: z.enum(['unset', 'checked_out', 'ready', 'used', 'kept']),
  port: number,
  /** The digest of the inputs that `prepare` last succeeded on. */
  prepared: maybeText,
  /** How often its present owner has had it prepared again. */
  round: z._default(number, 0),
});

export type Worktree = z.infer<typeof worktreeSchema>;
export type Purpose = Worktree['purpose'];

const homeOf = ({ path }: Worktree): string => dirname(dirname(dirname(path)));

/** Sockets and pipes cannot be copied, and a `.git` file would lead back to the original's git folder. */
function isCopyable(path: string): boolean {
  const stats = lstatSync(path);
  return stats.isFile() ? basename(path) !== '.git' : stats.isDirectory() || stats.isSymbolicLink();
}

export const scratchOf = (worktree: Worktree): string => `${worktree.path}.scratch`;
export const holdsWork = (worktree: Worktree): boolean => worktree.stage === 'used' || worktree.stage === 'kept';

/** Whether its files were deleted from outside. A coder that carries on may have made the folder again. */
export const isLost = (worktree: Worktree): boolean =>
  !existsSync(join(worktree.path, '.git')) && !(existsSync(worktree.path) && existsSync(scratchOf(worktree)));

export const lostWorktree = ({ path }: Worktree): FaultError =>
  new FaultError(
    'worktree_lost',
    `The worktree ${path} was deleted while the coder worked, with what this attempt had written. Retry the task.`,
  );

/** Who has which worktree. It is on disk, so that a new supervisor finds running children where they are. */
export class Pool {
  private readonly folder: string;
  private readonly worktrees: Worktree[];

  /** `newPath` is for a repository that was moved or copied: it gives where a path of the former one is now. */
  constructor(
    private readonly repository: Pick<Repository, 'commonDir' | 'stateDir'>,
    newPath = (path: string): string => path,
  ) {
    this.folder = join(repository.stateDir, 'worktrees');
    mkdirSync(this.folder, { recursive: true });
    this.worktrees = listFolder(this.folder).flatMap((name) => (name.endsWith('.json') ? this.read(name) : []));
    for (const worktree of this.worktrees) {
      worktree.gitDir &&= newPath(worktree.gitDir);
      worktree.owner &&= newPath(worktree.owner);
      if (worktree.gitDir === null) removeHalfMade(repository.commonDir, worktree.path);
      if (worktree.purpose === 'check' && worktree.owner && !existsSync(dirname(worktree.owner))) worktree.owner = null;
    }
  }

  /** Lists the files that `prepare` made in a worktree. */
  manifestOf(worktree: Worktree): string {
    return join(this.folder, `${worktree.name}.made`);
  }

  /** Lists the tracked files that `prepare` read in a worktree. */
  readsOf(worktree: Worktree): string {
    return join(this.folder, `${worktree.name}.read`);
  }

  ownedBy(owner: string): Worktree | undefined {
    return this.worktrees.find((worktree) => worktree.owner === owner);
  }

  portsInUse(): number[] {
    return this.worktrees.flatMap(({ owner, port }) => (owner ? port : []));
  }

  /** The owner's worktree, else a free one (best one that has this commit), else a new one. */
  lease(purpose: Exclude<Purpose, 'outside'>, owner: string, home: string, commit: string): Worktree {
    const owned = this.ownedBy(owner);
    if (owned) return owned;
    const parent = this.parentIn(home);
    // After a move, the repository's older worktrees lie under another parent in the same home.
    const free = this.worktrees.filter((each) => !each.owner && each.purpose === purpose && homeOf(each) === home);
    const worktree =
      free.find((each) => each.commit === commit) ??
      free[0] ??
      this.add(purpose, parent, this.freeName(purpose, parent));
    return Object.assign(worktree, { owner, stage: 'unset' as const, round: 0 });
  }

  /** A new worktree for one execution of an outside worker. */
  leaseOnce(name: string, owner: string, home: string): Worktree {
    return Object.assign(this.add('outside', this.parentIn(home), name), { owner });
  }

  /** The worktrees of outside executions that have ended. */
  retired(): Worktree[] {
    return this.worktrees.filter(({ purpose, owner }) => purpose === 'outside' && !owner);
  }

  update(worktree: Worktree, change: Partial<Worktree>): void {
    const heldWork = holdsWork(worktree);
    const path = join(this.folder, `${worktree.name}.json`);
    const record = JSON.stringify(Object.assign(worktree, change)).padEnd(RECORD_CHARS);
    if (!existsSync(path)) {
      replaceFile(path, record);
      return syncFolder(this.folder);
    }
    withFile(path, 'r+', (fd) => {
      // One block, overwritten in place: there is no moment without a record.
      writeFileSync(fd, record);
      // Only a record that guards someone's work must outlive a power cut.
      if (heldWork || holdsWork(worktree)) fdatasyncSync(fd);
    });
  }

  release(owner: string): void {
    const worktree = this.ownedBy(owner);
    if (worktree) this.update(worktree, { owner: null, stage: 'unset' });
  }

  /** Frees the check worktrees of an effect that has ended. */
  releaseUnder(folder: string): void {
    for (const { owner } of this.worktrees) if (owner && dirname(owner) === folder) this.release(owner);
  }

  /** Deletes the pooled worktrees that nobody has, and returns their paths. */
  async prune(): Promise<string[]> {
    const free = this.worktrees.filter(({ owner, purpose }) => !owner && purpose !== 'outside');
    for (const worktree of free) worktree.owner = 'prune';
    for (const worktree of free) await this.remove(worktree);
    return free.map(({ path }) => path);
  }

  async remove(worktree: Worktree): Promise<void> {
    worktree.owner = 'prune';
    await removeWorktree(worktree.path, worktree.gitDir);
    rmSync(scratchOf(worktree), { recursive: true, force: true });
    this.forget(worktree);
  }

  /** The repository was moved. Its worktrees stay where they are, since people and coders may be at work in them. */
  followMove(): void {
    for (const worktree of this.worktrees) {
      if (worktree.gitDir) relink(worktree.path, worktree.gitDir);
      this.update(worktree, {});
    }
  }

  /** For a copy of a repository: where each of the original's worktrees would lie if it were the copy's. */
  pathsInCopy(): Map<string, string> {
    return new Map(this.worktrees.map((each) => [each.path, join(this.parentIn(homeOf(each)), each.name)]));
  }

  /** The repository is a copy. It gets its own copy of each stopped task's worktree, and forgets the others. */
  leaveOriginal(originalStateDir: string): void {
    const paths = this.pathsInCopy();
    for (const worktree of [...this.worktrees]) {
      const { name, gitDir, owner, stage } = worktree;
      const path = paths.get(worktree.path);
      if (!path || path === worktree.path) continue;
      // The original may have given the worktree to another task since the copy was made.
      const record = join(originalStateDir, 'worktrees', `${name}.json`);
      const now = unlessDamaged(() => readStored(record, { schema: worktreeSchema })) ?? worktree;
      const isAsLeft = now.owner === owner && now.stage === stage && now.commit === worktree.commit;
      if (gitDir && stage === 'kept' && isAsLeft && !isLost(worktree)) {
        rmSync(path, { recursive: true, force: true });
        cpSync(worktree.path, path, { recursive: true, verbatimSymlinks: true, filter: isCopyable });
        relink(path, gitDir);
        this.update(worktree, { path, prepared: null });
      } else {
        if (gitDir && isInside(this.repository.commonDir, gitDir)) rmSync(gitDir, { recursive: true, force: true });
        this.forget(worktree);
      }
    }
  }

  private forget(worktree: Worktree): void {
    for (const path of [this.manifestOf(worktree), this.readsOf(worktree), join(this.folder, `${worktree.name}.json`)])
      rmSync(path, { recursive: true, force: true });
    this.worktrees.splice(this.worktrees.indexOf(worktree), 1);
  }

  private parentIn(home: string): string {
    const { commonDir, stateDir } = this.repository;
    const project = basename(dirname(commonDir))
      .replace(/[^\w-]+/g, '_')
      .slice(0, 32);
    return join(home, 'worktrees', `${project}-${digest(stateDir).slice(0, 8)}`);
  }

  private freeName(purpose: Purpose, parent: string): string {
    let number = 1;
    // A damaged record still reserves its name, so that its worktree, which may hold work, is never reused.
    // So does a folder with no record, which may belong to a repository that has moved away from this path.
    const isTaken = (name: string): boolean =>
      this.worktrees.some((each) => each.name === name) ||
      existsSync(join(this.folder, `${name}.json`)) ||
      existsSync(join(parent, name));
    while (isTaken(`${purpose}-${number}`)) number++;
    return `${purpose}-${number}`;
  }

  private add(purpose: Purpose, parent: string, name: string): Worktree {
    const unused = {
      gitDir: null,
      owner: null,
      commit: null,
      stage: 'unset',
      port: 0,
      prepared: null,
      round: 0,
    } as const;
    const worktree = { name, purpose, path: join(parent, name), ...unused };
    this.worktrees.push(worktree);
    return worktree;
  }

  private read(name: string): Worktree[] {
    try {
      const worktree = readStored(join(this.folder, name), { schema: worktreeSchema });
      return worktree ? [worktree] : [];
    } catch {
      console.error(`signalbox: ${join(this.folder, name)} is damaged; its worktree is left alone.`);
      return [];
    }
  }
}
