import { tellStep } from '../../machines/task/story.js';
import type { PlanTask } from '../plans/plan.js';
import { readBlob } from '../store/blobs.js';
import type { Document } from '../store/documents.js';
import { clip } from '../system/text.js';
import { isoTime } from './amounts.js';
import type { Context } from './context.js';
import { durationOfRuns } from './plan-tasks.js';
import { load, orDamaged } from './records.js';
import { redacted } from './redacted.js';
import type { JobSummary, PlanTaskView } from './views/job.js';
import type { Damaged } from './views/parts.js';
import type { ReportBody, ReportTask, RunSummary } from './views/report.js';

const SPEC_CHARACTERS = 2000;

export const specExcerpt = (context: Context, text: string): string => clip(redacted(context, text), SPEC_CHARACTERS);

export function runSummary(job: JobSummary): RunSummary {
  const { job_id, kind, status, title, task_id, plan_name, queue_name, created_at, ended_at, duration_ms, cost } = job;
  return { job_id, kind, status, title, task_id, plan_name, queue_name, created_at, ended_at, duration_ms, cost };
}

/** A task to report on. `planned` gives its wording from the plan, for a task that has not run yet. */
export interface TaskToReport {
  view: PlanTaskView;
  plan_name: string | null;
  planned?: PlanTask;
}

function eventsOf({ history, snapshot }: Document<'task'>, task: string): ReportBody['events'] {
  // The first time that the task was done is not listed as an event, since its row in the report shows that.
  const arrival = history.findIndex(({ state }) => state.startsWith('done.'));
  return history.flatMap((step, index) => {
    const what = index === arrival || step.event === 'integrated' ? null : tellStep(step);
    const replaced = snapshot.context.ledger.versions.some(
      ({ at, cause }) => at === step.at && cause === 'spec_replaced',
    );
    return what ? { at: isoTime(step.at), task, what: replaced ? `${what} with a new spec` : what } : [];
  });
}

/** What was asked of each task, the time of all its runs, and what happened to it on the way. */
export function tasksAndEvents(
  context: Context,
  toReport: TaskToReport[],
  damaged: Damaged,
): Pick<ReportBody, 'tasks' | 'events'> {
  const events: ReportBody['events'] = [];
  const tasks = toReport.map(({ view, plan_name, planned }): ReportTask => {
    const { task_id, name } = view;
    const [ran] = orDamaged(damaged, task_id ?? name, () => {
      if (!task_id) return null;
      const task = load(context, 'task', task_id);
      const {
        version,
        identity: { jobs },
      } = task.snapshot.context;
      const { title, spec, guidance } = readBlob(context.repository.stateDir, 'task', version.blob);
      const duration_ms = durationOfRuns(context, jobs);
      events.push(...eventsOf(task, name));
      return { title, description: [spec, ...guidance].join('\n\n'), duration_ms };
    });
    const { title = name, description = '' } = ran ?? planned ?? {};
    const duration_ms = ran?.duration_ms ?? null;
    const unjudged = { passed: null, passed_at_preflight: false, failures: [] };
    const criteria =
      task_id || !planned
        ? view.criteria
        : planned.criteria.map(({ id, text }) => ({ id, text: redacted(context, text), ...unjudged }));
    return {
      ...view,
      criteria,
      duration_ms,
      plan_name,
      title: redacted(context, title),
      spec: specExcerpt(context, description),
    };
  });
  return { tasks, events: events.sort((a, b) => (a.at < b.at ? -1 : Number(a.at > b.at))) };
}
