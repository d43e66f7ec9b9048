import { FaultError } from '../system/errors.js';
import { findRevision, TRAILER } from './commits.js';
import type { Git } from './git.js';
import { checkedOutBranches } from './worktrees.js';

/** Earlier commits of a task. These refs are deleted when it lands. */
export const keptRefs = (taskId: string): string => `refs/signalbox/kept/${taskId}`;
/** Work that a fresh start or a reset put aside. These refs are never deleted. */
export const archiveRefs = (taskId: string): string => `refs/signalbox/archive/${taskId}`;
/** Work that a person gave up. The next `prune` deletes these refs. */
export const ABANDONED_REFS = 'refs/signalbox/abandoned';

/** The wanted name, then others without a slash: git cannot create `signalbox/x` while a branch `signalbox` exists. */
function candidateNames(wanted: string): string[] {
  const flat = wanted.replaceAll('/', '-');
  return [wanted, flat, ...Array.from({ length: 98 }, (_, index) => `${flat}-${index + 2}`)];
}

export async function listRefs(git: Git, patterns: string[]): Promise<{ ref: string; commit: string }[]> {
  const lines = await git.run(['for-each-ref', '--format=%(objectname) %(refname)', ...patterns]);
  return lines.split('\n').flatMap((line) => {
    const [commit, ref] = line.split(' ');
    return commit && ref ? { ref, commit } : [];
  });
}

export async function updateRefs(git: Git, commands: string[]): Promise<void> {
  if (commands.length > 0) await git.run(['update-ref', '--stdin'], { input: `${commands.join('\n')}\n` });
}

/** Keeps a commit for good, and gives its ref. */
export async function archive(git: Git, taskId: string, commit: string): Promise<string> {
  const ref = `${archiveRefs(taskId)}/${commit}`;
  await git.run(['update-ref', ref, commit]);
  return ref;
}

export async function freeBranchName(git: Git, wanted: string): Promise<string> {
  const taken = (await listRefs(git, ['refs/heads/signalbox', 'refs/heads/signalbox-*'])).map(
    ({ ref }) => `${ref.slice('refs/heads/'.length)}/`,
  );
  const free = candidateNames(wanted).find(
    (name) => !taken.some((other) => other.startsWith(`${name}/`) || name.startsWith(other)),
  );
  if (!free)
    throw new FaultError('no_branch_name', `Every name like ${wanted} is taken. Delete some of those branches.`);
  return free;
}

/**
 * Puts a commit at the tip of a task's branch and returns the branch's name. The old tip stays reachable.
 * A branch that is someone else's, or is checked out, is left alone and another name is used.
 */
export async function saveOnBranch(git: Git, taskId: string, known: string | null, commit: string): Promise<string> {
  const branch = known ?? `signalbox/${taskId}`;
  const ref = `refs/heads/${branch}`;
  if (!known && (await git.attempt(['update-ref', ref, commit, ''])).code === 0) return branch;

  const old = await findRevision(git, ref);
  if (old?.commit === commit) return branch;
  const isOurs =
    known !== null ||
    (old !== null && (await git.run(['cat-file', 'commit', old.commit])).includes(`${TRAILER}: ${taskId}`));
  if (old && isOurs && !(await checkedOutBranches(git)).has(branch)) {
    await updateRefs(git, [
      `update ${keptRefs(taskId)}/${old.commit} ${old.commit}`,
      `update ${ref} ${commit} ${old.commit}`,
    ]);
    return branch;
  }
  const other = await freeBranchName(git, `signalbox/${taskId}`);
  await updateRefs(git, [`create refs/heads/${other} ${commit}`]);
  return other;
}

/** Moves a task's branch and earlier commits under `prefix`. */
export async function putAside(git: Git, taskId: string, branch: string | null, prefix: string): Promise<void> {
  const name = branch ?? `signalbox/${taskId}`;
  const refs = await listRefs(git, [`refs/heads/${name}`, keptRefs(taskId)]);
  if (refs.length === 0) return;
  const inUse = (await checkedOutBranches(git)).has(name) ? `refs/heads/${name}` : null;
  const moved = refs.filter(({ ref }) => ref !== inUse && !ref.startsWith(`${prefix}/`));
  await updateRefs(git, [
    ...new Set(refs.map(({ commit }) => `update ${prefix}/${commit} ${commit}`)),
    ...moved.map(({ ref, commit }) => `delete ${ref} ${commit}`),
  ]);
}

/** Drops the refs of landed tasks. A branch that has moved on, or is checked out, stays. */
export async function dropLanded(
  git: Git,
  tasks: { id: string; branch: string | null; commit: string }[],
  checkedOut: Map<string, string>,
): Promise<void> {
  if (tasks.length === 0) return;
  const landed = new Map(
    tasks.flatMap(({ branch, commit }) =>
      branch && !checkedOut.has(branch) ? [[`refs/heads/${branch}`, commit]] : [],
    ),
  );
  const refs = await listRefs(git, [...landed.keys(), ...tasks.map(({ id }) => keptRefs(id))]);
  const unneeded = refs.filter(({ ref, commit }) => !ref.startsWith('refs/heads/') || landed.get(ref) === commit);
  await updateRefs(
    git,
    unneeded.map(({ ref, commit }) => `delete ${ref} ${commit}`),
  );
}
