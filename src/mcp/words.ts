// The text of replies. Some clients show a model nothing else, so it holds all that the next move needs.
import type { Move } from '../../machines/moves.js';
import { failureGist } from '../checks/failure.js';
import type { JobSummary, JobView, PlanTaskView, QueuedPlan } from '../operations/views/job.js';

type Part = string | false | null | undefined;
type Halt = JobView['halt'];

const OBJECTION_LINES = 40;

export const lines = (...parts: Part[]): string => parts.filter(Boolean).join('\n');

const isEmpty = (value: unknown): boolean =>
  value === null || value === '' || (Array.isArray(value) && value.length === 0);

/** JSON without the fields that are null or empty. */
export const facts = (view: object): string =>
  JSON.stringify(view, (key, value: unknown) => (key && isEmpty(value) ? undefined : value));

export function nextText(next: Move[]): string {
  const worded = next.map(({ tool, arguments: args, who, command, why }) =>
    tool ? `- ${tool} ${JSON.stringify(args)}: ${why}` : `- For the ${who}${command ? `, \`${command}\`` : ''}: ${why}`,
  );
  return next.length > 0 ? lines('Next:', ...worded) : '';
}

export const objectionsText = (results: NonNullable<Halt>['validator_results']): string =>
  lines(
    ...results.map(
      ({ validator_id, severity, justification }) =>
        severity !== 'pass' && `${validator_id} (${severity}): ${failureGist(justification.trim(), OBJECTION_LINES)}`,
    ),
  );

export const haltText = (halt: Halt): Part =>
  halt && lines(`Halted as ${halt.halt_type} (${halt.reason}). ${halt.hint}`, objectionsText(halt.validator_results));

function deliveryText({ delivery, tasks = [] }: JobView): string {
  const { landed, outcome, base, branch, commit, url, detail } = delivery;
  if (landed) return `Landed on ${base}${commit ? ` as ${commit.slice(0, 10)}` : ''}.`;
  const part = tasks.filter((task) => task.delivery.landed).length;
  const what = part > 0 ? `Landed on ${base}: only ${part} of ${tasks.length} tasks` : 'Not landed';
  const where = branch && branch !== base ? ` Branch: ${branch}.` : '';
  return lines(`${what}${outcome ? ` (${outcome})` : ''}.${where}`, url, detail);
}

export function planTaskLine({ name, task_id, status, halt, delivery, blocked_by, recorded }: PlanTaskView): string {
  return [
    `- ${name}${task_id && task_id !== name ? ` (${task_id})` : ''}: ${status}`,
    status === 'completed' && !delivery.landed && 'not landed',
    halt && `${halt.halt_type} (${halt.reason})`,
    blocked_by.length > 0 && `waits for ${blocked_by.join(', ')}`,
    recorded && `${recorded.who} says ${recorded.status} (unjudged)`,
  ]
    .filter(Boolean)
    .join('; ');
}

export const queuedPlanLine = ({ plan_name, status, job_id, problem }: QueuedPlan): string =>
  `- ${plan_name}: ${status ?? 'not run'}${job_id ? ` (${job_id})` : ''}${problem ? `; ${problem}` : ''}`;

export const jobLine = ({ job_id, status, halt, title }: JobSummary): string =>
  `${job_id} ${status}${halt ? ` (${halt.halt_type})` : ''}: ${title}`;

export function jobText(job: JobView): string {
  const { exit_code, task_id, state, waiting_until, halt, tasks = [], plans = [] } = job;
  return lines(
    jobLine(job),
    task_id && `Task: ${task_id}`,
    exit_code === null ? `Accepted, not done${state ? `; now ${state}` : ''}.` : deliveryText(job),
    waiting_until && `It waits for a usage limit until ${waiting_until}.`,
    haltText(halt),
    ...tasks.map(planTaskLine),
    ...plans.map(queuedPlanLine),
  );
}
