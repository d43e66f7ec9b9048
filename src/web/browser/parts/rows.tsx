import type { ComponentChildren, JSX } from 'preact';
import { costText } from '../../../operations/amounts.js';
import type { JobSummary } from '../../../operations/views/job.js';
import type { Cost } from '../../../operations/views/parts.js';
import type { TaskSummary } from '../../../operations/views/task.js';
import { to } from '../site.js';
import { standingOf } from './job-card.js';
import { Status } from './status.js';
import { Ago, Elapsed } from './time.js';

interface RowProps {
  status: string;
  title: string;
  href: string | null;
  facts: ComponentChildren;
  children?: ComponentChildren;
}

/** One entry of a list: its status, a link to it, a line of facts, and whatever else belongs to it. */
export function Row({ status, title, href, facts, children }: RowProps): JSX.Element {
  return (
    <li class="entry">
      <Status of={status} />
      <div>
        {href ? <a href={href}>{title}</a> : <strong>{title}</strong>}
        <p class="facts soft">{facts}</p>
        {children}
      </div>
    </li>
  );
}

/** The cost, or nothing if no model reported one. */
export function Spent({ cost }: { cost: Cost }): JSX.Element | null {
  return cost.known_usd === null ? null : <span>{costText(cost)}</span>;
}

function addressOf({ job_id, task_id, plan_name }: JobSummary): string {
  if (task_id) return to('tasks', task_id);
  return plan_name ? to('plans', plan_name) : to('jobs', job_id);
}

export function JobRow({ job, children }: { job: JobSummary; children?: ComponentChildren }): JSX.Element {
  const standing = standingOf(job);
  const facts = (
    <>
      {job.kind !== 'task' && <span>{job.kind}</span>}
      {standing && standing !== job.status && <span>{standing}</span>}
      <Elapsed from={job.created_at} to={job.ended_at} />
      <Spent cost={job.cost} />
      {job.ended_at && <Ago at={job.ended_at} />}
    </>
  );
  return (
    <Row status={job.status} title={job.title} href={addressOf(job)} facts={facts}>
      {children}
    </Row>
  );
}

/**
 * The status to show for a task. A plan's statuses would mislead here: they call cancelled
 * work pending, and kept work completed.
 */
export function statusOf({ state, status, delivery }: Pick<TaskSummary, 'state' | 'status' | 'delivery'>): string {
  if (state === 'cancelled' || state === 'abandoned') return state;
  return status === 'completed' && !delivery.landed ? 'unmerged' : status;
}

export function TaskRow({ task, children }: { task: TaskSummary; children?: ComponentChildren }): JSX.Element {
  const [status, standing] = [statusOf(task), standingOf(task)];
  const facts = (
    <>
      {standing !== status && <span>{standing}</span>}
      {task.plan_name && (
        <span>
          in <a href={to('plans', task.plan_name)}>{task.plan_name}</a>
        </span>
      )}
      {task.attempts > 1 && <span>{task.attempts} attempts</span>}
      <Spent cost={task.cost} />
    </>
  );
  return (
    <Row status={status} title={task.title} href={to('tasks', task.task_id)} facts={facts}>
      {children}
    </Row>
  );
}
