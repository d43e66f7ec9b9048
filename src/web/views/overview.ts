import type { PlanContext } from '../../../machines/plan/context.js';
import { nodeStatus } from '../../../machines/plan/schedule.js';
import { JOB_STATUSES } from '../../../machines/schemas.js';
import type { Snapshot } from '../../../machines/step.js';
import { tally } from '../../operations/amounts.js';
import { keptWork, listNeeding, type Kept } from '../../operations/attention.js';
import type { Context } from '../../operations/context.js';
import { costOfUsage } from '../../operations/costs.js';
import { jobSummary } from '../../operations/jobs.js';
import { listQueues } from '../../operations/queues.js';
import { load, orDamaged, page } from '../../operations/records.js';
import { openJobs } from '../../operations/status.js';
import type { JobSummary } from '../../operations/views/job.js';
import type { Cost, Damaged } from '../../operations/views/parts.js';
import type { QueueView } from '../../operations/views/queue.js';
import type { TaskSummary } from '../../operations/views/task.js';
import { StateIndex } from '../../store/state-index.js';

const MOST = { stopped: 8, kept: 5, recent: 10, costed: 100 };

const ENDED = JOB_STATUSES.filter((status) => status !== 'queued' && status !== 'running');

export interface Overview {
  /** Listed apart from `kept`, so that many kept tasks cannot push a halted one off the page. */
  stopped: TaskSummary[];
  kept: Kept[];
  more_waiting: boolean;
  open: (JobSummary & { counts: Record<string, number> | null })[];
  /** Those that hold a plan. */
  queues: QueueView[];
  recent: JobSummary[];
  /** Of the newest runs of tasks. */
  spending: { runs: number; statuses: Record<string, number>; cost: Cost };
  damaged: Damaged;
}

function spendingOf(context: Context, jobs: StateIndex): Overview['spending'] {
  const read = (id: string): Snapshot<'job'> => load(context, 'job', id).snapshot;
  const newest = page(jobs.newest(), read, MOST.costed).items.filter(({ context }) => context.kind === 'task');
  return {
    runs: newest.length,
    statuses: tally(newest.map(({ value }) => value as string)),
    cost: costOfUsage(newest.flatMap(({ context }) => context.usage)),
  };
}

/** Jobs are listed by their start, so a long plan that has just ended would be missed. It is found through its tasks' jobs. */
function withEndedParents(jobs: JobSummary[], read: (id: string) => JobSummary[]): JobSummary[] {
  const all = new Map(jobs.map((job) => [job.job_id, job]));
  for (const { parent_job_id: id } of all.values())
    if (id && !all.has(id)) for (const parent of read(id)) all.set(id, parent);
  return [...all.values()]
    .filter(({ ended_at }) => ended_at !== null)
    .sort((a, b) => (b.ended_at ?? '').localeCompare(a.ended_at ?? '') || a.job_id.localeCompare(b.job_id))
    .slice(0, MOST.recent);
}

/** Each list is cut to a fixed length, so that history does not slow it. */
export function overview(context: Context): Overview {
  const jobs = new StateIndex(context.repository.stateDir, 'job');
  const summaryOf = (id: string): JobSummary => jobSummary(context, load(context, 'job', id));
  const stopped = listNeeding(context, ['stopped'], MOST.stopped);
  const kept = keptWork(context, MOST.kept);
  const recent = page(jobs.newest({ states: ENDED }), summaryOf, MOST.recent);
  const queues = listQueues(context);
  const damaged = [stopped, kept, recent, queues].flatMap((list) => list.damaged);

  const planOf = (name: string): PlanContext => load(context, 'plan', name).snapshot.context;
  return {
    stopped: stopped.tasks,
    kept: kept.items,
    more_waiting: stopped.next_cursor !== null || kept.next_cursor !== null,
    open: openJobs(context, damaged).map((job) => ({
      ...job,
      counts: job.plan_name ? tally(planOf(job.plan_name).nodes.map(nodeStatus)) : null,
    })),
    queues: queues.queues.filter(({ plans }) => plans.length > 0),
    recent: withEndedParents(recent.items, (id) => orDamaged(damaged, id, () => summaryOf(id))),
    spending: spendingOf(context, jobs),
    damaged,
  };
}
