import { standing } from '../../machines/step.js';
import { currentJob, lastCheckpoint, lastJudgement, type TaskContext } from '../../machines/task/context.js';
import { taskMoves } from '../../machines/task/next.js';
import { taskOutcome, taskStatus } from '../../machines/task/outcome.js';
import type { SavedWork } from '../../machines/task/parts.js';
import { resultsOf } from '../../machines/task/rules/judgement.js';
import { objections } from '../../machines/verdict.js';
import { readDiff } from '../git/history.js';
import { readAttempt } from '../store/attempts.js';
import { readBlob, type FrozenTask } from '../store/blobs.js';
import type { Document } from '../store/documents.js';
import { attemptFolder } from '../store/paths.js';
import { StateIndex } from '../store/state-index.js';
import { Refusal } from '../system/errors.js';
import { isoTime } from './amounts.js';
import type { Context } from './context.js';
import { costOfUsage } from './costs.js';
import { criteriaOf, waitingUntil } from './plan-tasks.js';
import { find, load, orDamaged, page, type Paging } from './records.js';
import { allRedacted, redacted } from './redacted.js';
import type { TaskListView, TaskSummary, TaskView } from './views/task.js';

export function taskSummary(context: Context, { snapshot }: Document<'task'>): TaskSummary {
  const { state, context: task } = standing(snapshot);
  const { halt, delivery } = taskOutcome(standing(snapshot));
  return {
    task_id: task.identity.id,
    title: redacted(context, task.version.title),
    state,
    status: taskStatus(state),
    plan_name: task.identity.plan?.name ?? null,
    name: task.identity.plan?.task ?? null,
    job_id: currentJob(task),
    attempts: task.ledger.attempts,
    waiting_until: waitingUntil(snapshot),
    halt,
    delivery,
    cost: costOfUsage(task.ledger.usage),
    next: taskMoves(snapshot, Date.now()),
  };
}

/** `states` are prefixes of task states, such as `halted.`. */
export function listTasks(
  context: Context,
  { states, limit, cursor }: Paging & { states?: string[] } = {},
): TaskListView {
  const entries = new StateIndex(context.repository.stateDir, 'task').newest({ states, before: cursor });
  const read = (id: string): TaskSummary | null => {
    const task = taskSummary(context, load(context, 'task', id));
    // Checked again, because the index may be a step behind the record and cuts long state names short.
    return !states || states.some((state) => task.state.startsWith(state)) ? task : null;
  };
  const { items, ...rest } = page(entries, read, limit);
  return { tasks: items, ...rest };
}

/** The task's whole change, or null when it has none. */
export async function diffOf(
  context: Context,
  { work }: { work: SavedWork | null },
  form: '--patch' | '--stat',
): Promise<string | null> {
  if (!work) return null;
  const { code, stdout, stderr } = await readDiff(context.repository, context.sender.env, work, form);
  if (code === 0) return redacted(context, stdout);
  throw new Refusal(
    'diff_unavailable',
    `git cannot show the change: ${stderr.trim()}`,
    `Check that ${work.branch} still exists.`,
  );
}

function attemptLog(
  { repository }: Context,
  { identity: { id }, ledger: { attempts } }: TaskContext,
): TaskView['attempt_log'] {
  return Array.from({ length: attempts }, (_, index) => {
    const folder = attemptFolder(repository.stateDir, id, index + 1);
    const result = readAttempt(folder);
    return {
      attempt: index + 1,
      folder,
      ending: result.ending ?? null,
      said: result.said ?? null,
      commit: result.work?.commit ?? null,
      failures: objections(resultsOf(result.judgement)),
    };
  });
}

export async function getTask(context: Context, id: string, { diff = false } = {}): Promise<TaskView> {
  const document = find(context, 'task', id);
  const task = document.snapshot.context;
  const wording = (blob: string): Pick<FrozenTask, 'spec' | 'guidance' | 'module'> => {
    const { spec, guidance, module } = readBlob(context.repository.stateDir, 'task', blob);
    return allRedacted(context, { spec, guidance, module });
  };
  const { plan } = task.identity;
  const nodes = orDamaged([], id, () => (plan ? load(context, 'plan', plan.name).snapshot.context.nodes : [])).flat();
  const node = nodes.find((each) => each.task?.taskId === task.identity.id);
  return {
    ...taskSummary(context, document),
    ...wording(task.version.blob),
    jobs: task.identity.jobs,
    worktree: task.work.worktree,
    criteria: criteriaOf(context, taskOutcome(standing(document.snapshot)), node?.undone),
    validator_results: resultsOf(lastJudgement(task)),
    diagnosis: task.run.diagnosis,
    checkpoint: lastCheckpoint(task),
    executions: task.ledger.executions.map(({ attempt, worker, expiresAt, ended }) => ({
      attempt,
      worker,
      expires_at: isoTime(expiresAt),
      ended,
    })),
    proposals: allRedacted(context, task.memory.proposals),
    attempt_log: attemptLog(context, task),
    versions: task.ledger.versions.map(({ blob, cause, at }, index) => {
      const { spec, guidance } = wording(blob);
      return { version: index + 1, cause, at: isoTime(at), spec, guidance };
    }),
    history: document.history.map((each) => ({ ...each, at: isoTime(each.at) })),
    notes: task.ledger.notes,
    usage: task.ledger.usage,
    ...(diff && { diff: await diffOf(context, { work: task.work.saved }, '--patch') }),
  };
}
