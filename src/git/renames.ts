import { basename } from 'node:path';
import type { Git } from './git.js';
import { GitReader } from './reader.js';

const MOST_HOPS = 5;

/**
 * Where each file went between two commits. Besides git's renames, `a/x.ts` counts as moved to `b/x.ts` if the first was
 * deleted and the second is the only added file of that name.
 */
export async function movesBetween(git: Git, from: string, to: string): Promise<Map<string, string>> {
  const args = ['diff-tree', '-r', '-z', '--name-status', '-M30%', '--diff-filter=ADR', from, to];
  const fields = await new GitReader(git.cwd, git.env).list(args);
  const moves = new Map<string, string>();
  const deleted: string[] = [];
  const added: string[] = [];
  for (let at = 0; at < fields.length;) {
    const [status = '', path = ''] = [fields[at++], fields[at++]];
    if (status.startsWith('R')) moves.set(path, fields[at++] ?? '');
    else (status === 'D' ? deleted : added).push(path);
  }
  for (const path of deleted) {
    const [only, other] = added.filter((each) => basename(each) === basename(path));
    if (only && !other) moves.set(path, only);
  }
  return moves;
}

/** The name that a file has at a commit, after the moves in that commit's history. */
export async function nameAt(git: Git, commit: string, path: string, hops = MOST_HOPS): Promise<string> {
  const args = ['--literal-pathspecs', 'rev-list', '-1', '--parents', commit, '--', path];
  const last = await new GitReader(git.cwd, git.env).run(args);
  const [touched, parent] = last.split(' ');
  const moved = hops > 0 && touched && parent && (await movesBetween(git, parent, touched)).get(path);
  return moved ? nameAt(git, commit, moved, hops - 1) : path;
}
