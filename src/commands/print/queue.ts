import type { QueuedPlan } from '../../operations/views/job.js';
import type { CheckedQueue, QueueValidationView, QueueView } from '../../operations/views/queue.js';
import { problemLine } from '../../plans/plan.js';
import { count, countsText, damagedText, indent, lines, paragraphs, section, table } from './words.js';

export function queuedPlansText(plans: QueuedPlan[]): string {
  const rows = plans.map(({ plan_name, status, counts, problem }, at) => [
    `${at + 1}.`,
    plan_name,
    problem ? 'could not start' : (status ?? 'not run'),
    countsText(counts),
  ]);
  return paragraphs(table(rows), ...plans.map(({ plan_name, problem }) => section(plan_name, problem)));
}

export function queueText({ queue_name, state, held_by, plans }: QueueView): string {
  const standing = held_by ? `running as ${held_by}` : plans.length > 0 ? state : 'empty';
  return lines(`Queue ${queue_name}: ${standing}`, indent(queuedPlansText(plans)));
}

function checkedText({ queue_name, held_by, front, plans, order_problems }: CheckedQueue): string {
  return lines(
    `Queue ${queue_name}: ${count(plans.length, 'plan')}, ${held_by ? `held by ${held_by}` : 'held by nobody'}`,
    ...plans.map(({ plan_name, valid, task_count, problems }) =>
      lines(
        valid ? `✓ ${plan_name} is valid: ${count(task_count, 'task')}.` : `✗ ${plan_name} has errors.`,
        indent(problems.map(problemLine).join('\n')),
      ),
    ),
    front &&
      (front.can_run
        ? `✓ The front plan, ${front.plan_name}, can run.`
        : `✗ The front plan, ${front.plan_name}, cannot run. ${front.reason}`),
    ...order_problems.map(
      ({ plan_name, path, created_by }) =>
        `! ${plan_name} needs ${path}, which only the later ${created_by} creates. ` +
        `Try: signalbox queue move ${created_by} --before ${plan_name}`,
    ),
  );
}

export function queueValidationText({ queues, overlaps, damaged }: QueueValidationView): string {
  const shared = overlaps.map(
    ({ path, queues: owners, plans }) =>
      `! ${plans.map((plan, at) => `${plan} (queue ${owners[at]})`).join(' and ')} would both touch ${path}.`,
  );
  return paragraphs(...queues.map(checkedText), shared.join('\n'), damagedText(damaged));
}
