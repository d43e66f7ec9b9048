// The commits of tasks, followed through rebases, squashes and replays.
import { changedFiles, findRevision, isAncestor, replay, TRAILER, type Revision } from './commits.js';
import type { Git } from './git.js';

export interface LoggedCommit extends Revision {
  parent: string | null;
  author: { name: string; email: string; date: string };
  message: string;
  /** The tasks that its message names. A squash keeps their trailers, though not at the end. */
  tasks: string[];
}

const NAMES_TASK = new RegExp(`^\\s*${TRAILER}: (\\S+)\\s*$`, 'gm');
const FIELDS = ['%H', '%T', '%P', '%an', '%ae', '%ad', '%B'];
/** How many commits are searched for a change that no message names. */
const MOST_SEARCHED = 20;

/** The commits that are in `to` and not in `from`, oldest first and without merges. */
export async function commitsBetween(git: Git, from: string, to: string): Promise<LoggedCommit[]> {
  const options = ['--no-commit-header', '--no-merges', '--topo-order', '--reverse', '--date=raw', '--encoding=UTF-8'];
  const log = await git.run(['rev-list', ...options, `--format=%x00${FIELDS.join('%n')}`, `${from}..${to}`, '--']);
  return log
    .split('\0')
    .slice(1)
    .map((entry) => {
      const [commit = '', tree = '', parent, name = '', email = '', date = '', ...lines] = entry.split('\n');
      const message = lines.join('\n').trim();
      const tasks = [...message.matchAll(NAMES_TASK)].flatMap((match) => match[1] ?? []);
      return { commit, tree, parent: parent || null, author: { name, email, date }, message, tasks };
    });
}

/** Where a task's work landed. */
export interface Landed {
  id: string;
  commit: string;
}

const changesNothing = ({ tree, conflicts }: { tree: string; conflicts: string[] }, of: Revision): boolean =>
  conflicts.length === 0 && tree === of.tree;

/** The commit of `tip` that holds the change of a commit that is not in its history. */
async function findRewritten(
  git: Git,
  { id, commit }: Landed,
  tip: Revision,
  others: string[],
): Promise<string | null> {
  const parent = (await findRevision(git, `${commit}^`))?.commit;
  if (!parent) {
    const grep = ['rev-list', '--max-count=1', '--fixed-strings', `--grep=${TRAILER}: ${id}`, tip.commit, '--'];
    return (await git.run(grep)) || null;
  }
  const newer = await commitsBetween(git, commit, tip.commit);
  // A message counts only if some of the change is there too: an amend can keep the one and drop the other.
  const files = new Set(await changedFiles(git, parent, commit));
  // An amend that replaces the message still keeps the author's date.
  const [original] = await commitsBetween(git, parent, commit);
  const named = newer.findLast(({ tasks, author }) =>
    tasks.length > 0 ? tasks.includes(id) : author.date === original?.author.date,
  );
  if (named && (await changedFiles(git, parent, named.commit)).some((file) => files.has(file))) return named.commit;

  // Later work may have changed the same lines again, before a squash or after it.
  const later: string[] = [];
  for (const other of others)
    if (later.length < MOST_SEARCHED && other !== commit && (await isAncestor(git, commit, other))) later.push(other);
  for (const holder of [...newer.slice(0, MOST_SEARCHED), tip]) {
    if (changesNothing(await replay(git, parent, commit, holder), holder)) return holder.commit;
    for (const last of later) if (changesNothing(await replay(git, parent, last, holder), holder)) return holder.commit;
  }
  return null;
}

/** By task, the commit of `tip` that holds its work. A task whose work is not there is left out. */
export async function locateWork(git: Git, landed: Landed[], tip: Revision): Promise<Map<string, string>> {
  const found = new Map<string, string>();
  if (landed.length === 0) return found;
  const input = `${[...landed.map(({ commit }) => commit), `^${tip.commit}`].join('\n')}\n`;
  const all = await git.attempt(['rev-list', '--topo-order', '--stdin'], { input });
  // It fails if git has pruned one of them.
  const outside = new Set(all.stdout.split('\n'));
  const commits = new Set(landed.map(({ commit }) => commit));
  const strays = all.code === 0 ? [...outside].filter((commit) => commits.has(commit)) : [...commits];
  for (const work of landed) {
    const isThere = all.code === 0 ? !outside.has(work.commit) : await isAncestor(git, work.commit, tip.commit);
    const holder = isThere ? work.commit : await findRewritten(git, work, tip, strays);
    if (holder) found.set(work.id, holder);
  }
  return found;
}
