import { statSync } from 'node:fs';
import { join } from 'node:path';
import type { Move } from '../../machines/moves.js';
import { stateName } from '../../machines/states.js';
import { taskStatus } from '../../machines/task/outcome.js';
import { readBlob } from '../store/blobs.js';
import { sessionFile, SESSIONS } from '../store/paths.js';
import { sessionOf } from '../submission/sender.js';
import { Refusal } from '../system/errors.js';
import { listFolder } from '../system/files.js';
import { isoTime } from './amounts.js';
import { listDecisions } from './attention.js';
import type { Context } from './context.js';
import { sumCosts } from './costs.js';
import { jobView } from './jobs.js';
import { planTaskViews } from './plan-tasks.js';
import { storedPlan } from './plans.js';
import { DEFAULT_LIMIT, load, orDamaged, page, type Paging } from './records.js';
import { redacted } from './redacted.js';
import { runSummary, tasksAndEvents, type TaskToReport } from './report-tasks.js';
import type { JobView } from './views/job.js';
import type { Damaged } from './views/parts.js';
import type { SessionListView, SessionView } from './views/report.js';
import type { TaskSummary } from './views/task.js';

const folderOf = ({ repository }: Context, session: string): string =>
  join(repository.stateDir, sessionFile(session, ''));

/** Newest first. */
const jobsOf = (context: Context, session: string): string[] =>
  listFolder(folderOf(context, session))
    .filter((name) => /^j_\w+$/.test(name))
    .sort()
    .reverse();

/** The most recently used first. No record is opened to find that out. */
function sessionNames(context: Context): string[] {
  return listFolder(join(context.repository.stateDir, SESSIONS))
    .map(decodeURIComponent)
    .map((name) => ({ name, at: statSync(folderOf(context, name)).mtimeMs }))
    .sort((a, b) => b.at - a.at)
    .map(({ name }) => name);
}

/** Each task that waits for a person, with the sessions that have run it. */
function decisions(context: Context, damaged: Damaged): { task: TaskSummary; sessions: string[] }[] {
  return listDecisions(context).tasks.flatMap((task) =>
    orDamaged(damaged, task.task_id, () => {
      const { jobs } = load(context, 'task', task.task_id).snapshot.context.identity;
      return { task, sessions: jobs.map((id) => load(context, 'job', id).snapshot.context.origin.session) };
    }),
  );
}

export function listSessions(context: Context, { limit = DEFAULT_LIMIT }: Pick<Paging, 'limit'> = {}): SessionListView {
  const names = sessionNames(context);
  const damaged: Damaged = [];
  const pending = decisions(context, damaged);
  const sessions = names.slice(0, limit).flatMap((session) => {
    const jobs = jobsOf(context, session);
    return jobs.slice(0, 1).flatMap((id) =>
      orDamaged(damaged, id, () => {
        const { snapshot, history } = load(context, 'job', id);
        return {
          session,
          via: snapshot.context.origin.via,
          jobs: jobs.length,
          last_at: history[0] ? isoTime(history[0].at) : null,
          last_title: redacted(context, snapshot.context.title),
          pending_decisions: pending.filter((each) => each.sessions.includes(session)).length,
        };
      }),
    );
  });
  return { sessions, more: names.length > limit, damaged };
}

/** The session that is named, by a unique start of its name if need be. With none named, the caller's own. */
function resolveSession(context: Context, typed: string | undefined): string {
  const { sender } = context;
  if (typed === undefined) {
    const own = sessionOf(sender);
    const named = sender.session !== undefined || Boolean(sender.env.SIGNALBOX_SESSION);
    // If today has no jobs yet, use the latest session: someone who comes back in the morning wants last night's.
    return named || jobsOf(context, own).length > 0 ? own : (sessionNames(context)[0] ?? own);
  }
  const names = sessionNames(context).filter((name) => typed && name.startsWith(typed));
  const [only, ...others] = names.includes(typed) ? [typed] : names;
  if (only && others.length === 0) return only;
  const [quoted, hint] = [JSON.stringify(typed.slice(0, 80)), '`signalbox session list` shows the sessions.'];
  if (only) throw new Refusal('ambiguous_id', `${quoted} matches several sessions.`, hint);
  throw new Refusal('session_not_found', `There is no session ${quoted}.`, hint);
}

/** The tasks that a job ran, as they stand now. */
function tasksOf(context: Context, { task_id, plan_name, tasks = [], plans = [] }: JobView): TaskToReport[] {
  const now = (taskId: string): TaskToReport[] => {
    const {
      value,
      context: { identity: task },
    } = load(context, 'task', taskId).snapshot;
    const status = taskStatus(stateName(value));
    const outcome = { name: task.plan?.task ?? taskId, taskId, jobId: task.jobs.at(-1) ?? null, status, blockedBy: [] };
    return planTaskViews(context, [outcome], [], true).map((view) => ({ view, plan_name: task.plan?.name ?? null }));
  };
  const blob =
    plan_name && tasks.some((task) => !task.task_id) && storedPlan(context, plan_name)?.context.version?.blob;
  const source = blob ? readBlob(context.repository.stateDir, 'plan', blob).plan.tasks : [];
  const planned = new Map(source.map((task) => [task.name, task]));
  return [
    ...(task_id ? now(task_id) : []),
    ...tasks.flatMap((view) =>
      view.task_id && !view.damaged ? now(view.task_id) : { view, plan_name, planned: planned.get(view.name) },
    ),
    ...plans.flatMap(({ job_id }) => (job_id ? tasksOf(context, jobView(context, load(context, 'job', job_id))) : [])),
  ];
}

const distinct = <T>(items: T[], key: (item: T) => string): T[] => [
  ...new Map(items.map((item) => [key(item), item])).values(),
];

/** The report on the jobs that one MCP connection, one `SIGNALBOX_SESSION` or one day's commands started. */
export function getSession(context: Context, typed?: string, { limit, cursor }: Paging = {}): SessionView {
  const session = resolveSession(context, typed);
  const entries = jobsOf(context, session).flatMap((id) => (cursor && id >= cursor ? [] : { id }));
  const { items, next_cursor, damaged } = page(entries, (id) => jobView(context, load(context, 'job', id)), limit);
  const jobs = items.reverse();
  const toReport = jobs.flatMap((job) => orDamaged(damaged, job.job_id, () => tasksOf(context, job)).flat());
  const moves = jobs.flatMap(({ next }) => next).filter(({ action }) => action !== 'follow' && action !== 'abandon');
  const tasks = distinct(toReport, ({ view, plan_name }) => `${plan_name} ${view.name}`);
  return {
    session,
    runs: jobs.map(runSummary),
    ...tasksAndEvents(context, tasks, damaged),
    pending_decisions: decisions(context, damaged).flatMap(({ task, sessions }) =>
      sessions.includes(session) ? task : [],
    ),
    cost: sumCosts(jobs.map(({ cost }) => cost)),
    next_cursor,
    damaged,
    next: distinct(moves, (move: Move) => JSON.stringify([move.command, move.tool, move.arguments, move.why])),
  };
}
