import { tally } from '../../operations/amounts.js';
import type { PlanTaskView } from '../../operations/views/job.js';
import type { PlanListView } from '../../operations/views/plan.js';
import { criteriaText, deliveryText, haltText, showsFailures } from './outcome.js';
import { costText, countsText, damagedText, duration, lines, paragraphs, section, table } from './words.js';

const MOST_AWAITED_NAMED = 3;

export function statusText({ status, state, blocked_by }: PlanTaskView, waiting = 'pending, blocked by'): string {
  if (blocked_by.length === 0) return status === 'in_progress' && state ? `${status} (${state})` : status;
  return `${waiting} ${blocked_by.slice(0, MOST_AWAITED_NAMED).join(', ')}${blocked_by.length > MOST_AWAITED_NAMED ? ' and more' : ''}`;
}

export const criteriaTally = ({ criteria }: PlanTaskView): string =>
  criteria.some(({ passed }) => passed !== null)
    ? `${criteria.filter(({ passed }) => passed).length}/${criteria.length}`
    : '-';

export const progressText = (tasks: PlanTaskView[]): string => countsText(tally(tasks.map(({ status }) => status)));

export function troubleText({ status, halt, criteria, delivery, recorded, damaged }: PlanTaskView): string {
  return lines(
    damaged,
    halt && criteriaText(criteria.filter(({ passed, failures }) => passed === false || failures.length > 0)),
    haltText(halt, showsFailures(criteria)),
    (status === 'unmerged' || delivery.pending_review.length > 0) && deliveryText(delivery),
    recorded &&
      `${recorded.who} recorded "${recorded.status}" (unjudged)${recorded.notes ? `: ${recorded.notes}` : ''}`,
  );
}

export function preflightText(tasks: PlanTaskView[]): string {
  const criteria = tasks.flatMap((task) => task.criteria);
  const early = criteria.filter(({ passed_at_preflight }) => passed_at_preflight).length;
  return early > 0
    ? `${early} of ${criteria.length} criteria passed at pre-flight, and prove nothing about this run.`
    : '';
}

/** Where a plan's work is. If only some of its tasks have landed, it says how many. */
export function planDeliveryText(delivery: PlanTaskView['delivery'], tasks: PlanTaskView[]): string {
  const landed = tasks.filter((task) => task.delivery.landed).length;
  if (delivery.landed || landed === 0) return deliveryText(delivery);
  const part = `Landed on ${delivery.base}: ${landed} of ${tasks.length} tasks.`;
  const restIsKept =
    delivery.detail !== null || tasks.some((task) => task.status === 'completed' && !task.delivery.landed);
  return lines(part, restIsKept && deliveryText(delivery));
}

export function planTasksText(tasks: PlanTaskView[]): string {
  const rows = tasks.map((task) => [
    task.name,
    statusText(task),
    String(task.attempts ?? '?'),
    criteriaTally(task),
    duration(task.duration_ms),
    costText(task.cost),
  ]);
  return paragraphs(
    table([['TASK', 'STATUS', 'ATTEMPTS', 'CRITERIA', 'TIME', 'COST'], ...rows]),
    ...tasks.map((task) => section(task.name, troubleText(task))),
    lines(`Tasks: ${progressText(tasks)}.`, preflightText(tasks)),
  );
}

export function planListText({ plans, damaged }: PlanListView): string {
  const rows = plans.map(({ plan_name, status, counts, path }) => [
    plan_name,
    status ?? 'never run',
    countsText(counts) || '-',
    path ?? '-',
  ]);
  return lines(
    rows.length > 0 ? table([['PLAN', 'STATUS', 'TASKS', 'FILE'], ...rows]) : 'No plans.',
    damagedText(damaged),
  );
}
