// What belongs on an integration branch, and what must hold there.
import type { PlanContext } from '../../../machines/plan/context.js';
import { mustLast } from '../../../machines/plan/findings.js';
import { nodeStatus } from '../../../machines/plan/schedule.js';
import type { Criterion } from '../../../machines/schemas.js';
import type { TaskContext } from '../../../machines/task/context.js';
import { TRAILER } from '../../git/commits.js';
import type { Git } from '../../git/git.js';
import type { Contents } from '../../git/replay-branch.js';
import { commitsBetween, type Landed, type LoggedCommit } from '../../git/task-commits.js';
import type { Machines } from '../runtime.js';

export const findTask = (engine: Machines, id: string): TaskContext | undefined =>
  engine.find('task', id)?.document.snapshot.context;

/** A task belongs by its name, since after a reset its commit stays and stands for the new task of that name. */
function kindOf(engine: Machines, branch: string, { tasks }: LoggedCommit): 'picks' | 'dropped' | 'foreign' {
  const places = tasks.flatMap((id) => {
    const task = findTask(engine, id);
    return (task?.version.target === branch && task.identity.plan) || [];
  });
  if (places.length === 0) return 'foreign';
  const isPlanned = places.some(({ name, task }) =>
    engine.find('plan', name)?.document.snapshot.context.nodes.some((node) => node.name === task),
  );
  return isPlanned ? 'picks' : 'dropped';
}

/** Each commit from `base` to `tip`, merges too, with its parents. Parents come before their children. */
async function graphOf(git: Git, base: string, tip: string): Promise<string[][]> {
  const lines = await git.run(['rev-list', '--parents', '--topo-order', '--reverse', `${base}..${tip}`, '--']);
  return lines.split('\n').map((line) => line.split(' '));
}

/** A commit that names no task, but builds on one of the plan's, is a person's fix. This gives it that task's trailer. */
function withFixesNamed(engine: Machines, branch: string, commits: LoggedCommit[], graph: string[][]): LoggedCommit[] {
  const owners = new Map<string, string | undefined>();
  for (const each of commits) if (kindOf(engine, branch, each) === 'picks') owners.set(each.commit, each.tasks.at(-1));
  for (const [commit = '', ...parents] of graph)
    if (!owners.has(commit)) owners.set(commit, parents.map((parent) => owners.get(parent)).find(Boolean));
  return commits.map((each) => {
    const id = each.tasks.length === 0 && owners.get(each.commit);
    // Without a parent it is never reused as it is, so the trailer reaches its message.
    return id ? { ...each, parent: null, tasks: [id], message: `${each.message}\n\n${TRAILER}: ${id}` } : each;
  });
}

/** Sorts the commits that `tip`, of the integration branch `branch`, has and the commit `base` lacks. */
export async function contentsOf(
  engine: Machines,
  git: Git,
  branch: string,
  base: string,
  tip: string,
): Promise<Contents> {
  const [own, onBase, graph] = await Promise.all([
    commitsBetween(git, base, tip),
    commitsBetween(git, tip, base),
    graphOf(git, base, tip),
  ]);
  // A replay keeps the author's date, which tells the commits of a reopened task apart.
  const marks = ({ tasks, author }: LoggedCommit): string[] => tasks.map((id) => `${id} ${author.date}`);
  const replayed = new Set(onBase.flatMap(marks));
  const hasMerges = graph.some((line) => line.length > 2);
  const contents: Contents = { picks: [], dropped: [], foreign: [], landed: [], hasMerges };
  for (const commit of withFixesNamed(engine, branch, own, graph)) {
    const isLanded = marks(commit).some((mark) => replayed.has(mark));
    contents[isLanded ? 'landed' : kindOf(engine, branch, commit)].push(commit);
  }
  return contents;
}

export interface Finished {
  name: string;
  task: TaskContext;
  onBase: boolean;
  /** Null if it needed no commit. */
  work: Landed | null;
  /** Those that are not marked `[once]` in the plan as it last ran. Marking one does not reopen its task. */
  criteria: Criterion[];
}

export function finishedTasks(engine: Machines, { version, nodes, jobs }: PlanContext): Finished[] {
  const by = engine.find('job', jobs.at(-1) ?? '')?.document.snapshot.context.origin.by;
  const planned = version ? engine.store.blob('plan', version.blob).plan.tasks : [];
  return nodes.flatMap((node, index) => {
    if (!node.task || nodeStatus(node) !== 'completed') return [];
    const { taskId: id, landed: onBase } = node.task;
    const task = engine.context('task', id);
    const { landing } = task.delivery;
    const work = landing && !landing.empty ? { id, commit: landing.commit } : null;
    const criteria = planned[index]?.criteria.filter((criterion) => mustLast(node, criterion, by)) ?? [];
    return { name: node.name, task, onBase, work, criteria };
  });
}

export const workOf = (tasks: Finished[]): Landed[] => tasks.flatMap(({ work }) => work ?? []);
