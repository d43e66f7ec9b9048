import type { PlanTaskView } from '../../operations/views/job.js';
import type { PlanListView } from '../../operations/views/plan.js';
import { criteriaText, deliveryText, haltText, showsFailures } from './outcome.js';
import { costText, damagedText, duration, lines, paragraphs, section, table } from './words.js';

function statusOf({ status, state, blocked_by }: PlanTaskView): string {
  if (blocked_by.length > 0) return `${status}, blocked by ${blocked_by.join(', ')}`;
  return status === 'in_progress' && state ? `${status} (${state})` : status;
}

export function planTaskTable(tasks: PlanTaskView[]): string {
  const rows = tasks.map((task) => [
    task.name,
    statusOf(task),
    String(task.attempts ?? '?'),
    task.criteria.length > 0 ? `${task.criteria.filter(({ passed }) => passed).length}/${task.criteria.length}` : '-',
    duration(task.duration_ms),
    costText(task.cost),
  ]);
  return table([['TASK', 'STATUS', 'ATTEMPTS', 'CRITERIA', 'TIME', 'COST'], ...rows]);
}

function troubleOf({ name, status, halt, criteria, delivery, recorded, damaged }: PlanTaskView): string {
  return section(
    name,
    lines(
      damaged,
      halt && criteriaText(criteria.filter(({ passed }) => passed === false)),
      haltText(halt, showsFailures(criteria)),
      (status === 'unmerged' || delivery.pending_review.length > 0) && deliveryText(delivery),
      recorded &&
        `${recorded.who} recorded "${recorded.status}" (unjudged)${recorded.notes ? `: ${recorded.notes}` : ''}`,
    ),
  );
}

export function planTasksText(tasks: PlanTaskView[]): string {
  const criteria = tasks.flatMap((task) => task.criteria);
  const early = criteria.filter(({ passed_at_preflight }) => passed_at_preflight).length;
  return paragraphs(
    planTaskTable(tasks),
    ...tasks.map(troubleOf),
    early && `${early} of ${criteria.length} criteria passed at pre-flight, and prove nothing about this run.`,
  );
}

export function planListText({ plans, damaged }: PlanListView): string {
  const rows = plans.map(({ plan_name, status, counts, path }) => [
    plan_name,
    status ?? 'never run',
    Object.entries(counts)
      .map(([name, number]) => `${number} ${name}`)
      .join(', ') || '-',
    path ?? '-',
  ]);
  return lines(
    rows.length > 0 ? table([['PLAN', 'STATUS', 'TASKS', 'FILE'], ...rows]) : 'No plans.',
    damagedText(damaged),
  );
}
