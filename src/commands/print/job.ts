import type { JobStatus } from '../../../machines/schemas.js';
import type { JobSummary, JobView } from '../../operations/views/job.js';
import { criteriaText, deliveryText, haltText, showsFailures } from './outcome.js';
import { planDeliveryText, planTasksText } from './plan.js';
import { queuedPlansText } from './queue.js';
import { costText, count, duration, lines, nextText, paragraphs, table } from './words.js';

const MARKS: Record<JobStatus, string> = {
  queued: '…',
  running: '…',
  completed: '✓',
  failed: '✗',
  cancelled: '✗',
  unmerged: '!',
};

function whereaboutsOf({ delivery, tasks, plans }: JobView): string {
  if (tasks) return planDeliveryText(delivery, tasks);
  // A queue's list of plans says which of them landed.
  return plans && !delivery.landed && !delivery.branch ? '' : deliveryText(delivery);
}

export function jobText(job: JobView): string {
  const facts = [
    job.task_id ?? (job.plan_name && `plan ${job.plan_name}`),
    job.state,
    job.waiting_until && `until ${job.waiting_until}`,
    job.attempts && count(job.attempts, 'attempt'),
    duration(job.duration_ms),
    job.cost.calls > 0 && `cost ${costText(job.cost)}`,
  ];
  return paragraphs(
    lines(`${MARKS[job.status]} ${job.job_id} ${job.status}: ${job.title}`, `  ${facts.filter(Boolean).join(' · ')}`),
    job.tasks && planTasksText(job.tasks),
    job.plans && (queuedPlansText(job.plans) || 'The queue is empty.'),
    job.exit_code !== null && criteriaText(job.criteria),
    !job.plans && haltText(job.halt, showsFailures(job.criteria)),
    job.exit_code !== null && whereaboutsOf(job),
    nextText(job.next),
  );
}

export function jobTable(jobs: JobSummary[]): string {
  const rows = jobs.map((job) => [
    job.job_id,
    job.kind,
    job.status,
    job.halt?.halt_type ?? job.state ?? job.delivery.outcome ?? '-',
    duration(job.duration_ms),
    job.title,
  ]);
  return rows.length > 0 ? table([['JOB', 'KIND', 'STATUS', 'DETAIL', 'TIME', 'TITLE'], ...rows]) : '';
}
