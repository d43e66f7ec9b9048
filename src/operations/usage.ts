import type { Document } from '../store/documents.js';
import { StateIndex } from '../store/state-index.js';
import { Refusal } from '../system/errors.js';
import { signalboxHome } from '../system/home.js';
import { isoTime } from './amounts.js';
import type { Context } from './context.js';
import { costOfUsage } from './costs.js';
import { jobView } from './jobs.js';
import { durationOfRuns } from './plan-tasks.js';
import { find, idsMatching, load, page, type Paging } from './records.js';
import { taskSummary } from './tasks.js';
import type { MetaView, RunsView } from './views/repository.js';

function jobMeta(context: Context, job: Document<'job'>): MetaView {
  const { job_id, kind, task_id, title, status, attempts, created_at, duration_ms, usage, cost } = jobView(
    context,
    job,
  );
  return { id: job_id, kind, job_id, task_id, title, status, attempts, created_at, duration_ms, usage, cost };
}

function taskMeta(context: Context, task: Document<'task'>): MetaView {
  const { task_id, job_id, title, status, attempts, cost } = taskSummary(context, task);
  const {
    identity: { jobs },
    ledger: { usage, versions },
  } = task.snapshot.context;
  const duration_ms = durationOfRuns(context, jobs);
  const created_at = versions[0] ? isoTime(versions[0].at) : null;
  return { id: task_id, kind: 'task', job_id, task_id, title, status, attempts, created_at, duration_ms, usage, cost };
}

/** The calls and cost of one job, or of a task over all its runs. */
export function getMeta(context: Context, id: string): MetaView {
  const isTask =
    idsMatching(context, 'job', id).length === 0 &&
    (id.startsWith('task_') || idsMatching(context, 'task', id).length > 0);
  return isTask ? taskMeta(context, find(context, 'task', id)) : jobMeta(context, find(context, 'job', id));
}

/** The newest runs of tasks. A plan's job is left out, since its tasks' runs hold all its calls. */
export function listRuns(context: Context, { limit, cursor }: Paging = {}): RunsView {
  const entries = new StateIndex(context.repository.stateDir, 'job').newest({ before: cursor });
  const read = (id: string): MetaView | null => {
    const job = load(context, 'job', id);
    return job.snapshot.context.kind === 'task' ? jobMeta(context, job) : null;
  };
  const { items, ...rest } = page(entries, read, limit);
  return { runs: items, cost: costOfUsage(items.flatMap(({ usage }) => usage)), ...rest };
}

/** Posts the runs to the user's `runs_url`. */
export async function sendRuns(context: Context, paging: Paging = {}): Promise<RunsView> {
  const { env } = context.sender;
  const { loadUserConfig, resolveReference } = await import('../config/user.js');
  const { postJson } = await import('../notify/post.js');
  const { runs_url } = loadUserConfig(signalboxHome(env));
  if (!runs_url)
    throw new Refusal(
      'no_runs_url',
      'There is nowhere to send the runs.',
      `Set runs_url in ${signalboxHome(env)}/config.yml.`,
    );
  const view = listRuns(context, paging);
  const sent = await postJson(
    resolveReference(runs_url, env),
    {
      schema: 'signalbox.runs.v1',
      runs: view.runs,
      cost: view.cost,
    },
    { env },
  );
  if (!sent.ok)
    throw new Refusal('send_failed', `The runs were not sent: ${sent.detail}`, 'Check runs_url, then try again.');
  return { ...view, sent };
}
