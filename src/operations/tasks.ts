import { join } from 'node:path';
import type { ValidatorResult } from '../../machines/schemas.js';
import { standing } from '../../machines/step.js';
import { currentJob, type TaskContext } from '../../machines/task/context.js';
import { taskOutcome, taskStatus } from '../../machines/task/outcome.js';
import { readDiff } from '../git/history.js';
import { readBlob, type Document } from '../store/documents.js';
import type { AttemptResult, FrozenTask } from '../store/frozen.js';
import { attemptFolder } from '../store/paths.js';
import { StateIndex } from '../store/state-index.js';
import { Refusal } from '../system/errors.js';
import { readText } from '../system/files.js';
import type { Context } from './context.js';
import { taskMoves } from './next.js';
import { criteriaOf } from './plan-tasks.js';
import { find, load, page, type Paging } from './records.js';
import { allRedacted, costOfUsage, isoTime, redacted } from './redacted.js';
import type { TaskListView, TaskSummary, TaskView } from './views/task.js';

export function taskSummary(context: Context, { snapshot }: Document<'task'>): TaskSummary {
  const { state, context: task } = standing(snapshot);
  const { halt, delivery } = taskOutcome(standing(snapshot));
  return {
    task_id: task.id,
    title: redacted(context, task.version.title),
    state,
    status: taskStatus(state),
    plan_name: task.plan?.name ?? null,
    name: task.plan?.task ?? null,
    job_id: currentJob(task),
    attempts: task.attempts,
    waiting_until: state === 'waiting' && task.waiting ? isoTime(task.waiting.until) : null,
    halt,
    delivery,
    cost: costOfUsage(task.usage),
    next: taskMoves(snapshot),
  };
}

/** `states` are prefixes of task states, such as `halted.`. */
export function listTasks(
  context: Context,
  { states, limit, cursor }: Paging & { states?: string[] } = {},
): TaskListView {
  const entries = new StateIndex(context.repository.stateDir, 'task').newest({ states, before: cursor });
  const { items, ...rest } = page(entries, (id) => taskSummary(context, load(context, 'task', id)), limit);
  return { tasks: items, ...rest };
}

/** The task's whole change, or null when it has none. */
export async function diffOf(
  context: Context,
  { work }: Pick<TaskContext, 'work'>,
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

export const resultsOf = (judgement: TaskContext['judgement'] | undefined): ValidatorResult[] =>
  judgement ? [...judgement.gates, ...judgement.validators] : [];

export function attemptResultIn(folder: string): AttemptResult {
  const path = join(folder, 'result.json');
  try {
    return JSON.parse(readText(path) ?? '{}') as AttemptResult;
  } catch {
    return { ending: `unknown: ${path} is damaged` };
  }
}

function attemptLog({ repository }: Context, { id, attempts }: TaskContext): TaskView['attempt_log'] {
  return Array.from({ length: attempts }, (_, index) => {
    const folder = attemptFolder(repository.stateDir, id, index + 1);
    const result = attemptResultIn(folder);
    return {
      attempt: index + 1,
      folder,
      ending: result.ending ?? null,
      said: result.said ?? null,
      commit: result.work?.commit ?? null,
      failures: resultsOf(result.judgement).filter(({ severity }) => severity !== 'pass'),
    };
  });
}

export async function getTask(context: Context, id: string, { diff = false } = {}): Promise<TaskView> {
  const document = find(context, 'task', id);
  const task = document.snapshot.context;
  const wording = (blob: string): Pick<FrozenTask, 'spec' | 'guidance' | 'module'> => {
    const { spec, guidance, module } = readBlob<FrozenTask>(context.repository.stateDir, blob);
    return allRedacted(context, { spec, guidance, module });
  };
  return {
    ...taskSummary(context, document),
    ...wording(task.version.blob),
    jobs: task.jobs,
    worktree: task.worktree,
    criteria: criteriaOf(context, taskOutcome(standing(document.snapshot))),
    validator_results: resultsOf(task.judgement),
    diagnosis: task.diagnosis,
    checkpoint: task.checkpoint,
    executions: task.executions.map(({ attempt, worker, expiresAt, ended }) => ({
      attempt,
      worker,
      expires_at: isoTime(expiresAt),
      ended,
    })),
    proposals: allRedacted(context, task.proposals),
    attempt_log: attemptLog(context, task),
    versions: task.versions.map(({ blob, cause, at }, index) => {
      const { spec, guidance } = wording(blob);
      return { version: index + 1, cause, at: isoTime(at), spec, guidance };
    }),
    history: document.history.map((each) => ({ ...each, at: isoTime(each.at) })),
    notes: task.notes,
    usage: task.usage,
    ...(diff && { diff: await diffOf(context, task, '--patch') }),
  };
}
