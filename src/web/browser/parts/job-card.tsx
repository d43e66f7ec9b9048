import type { JSX } from 'preact';
import type { WatchView } from '../../views/watch.js';
import { spoken, stateInWords, Status } from './status.js';
import { Log } from './text.js';
import { clock, Elapsed } from './time.js';

export const hasEnded = ({ exit_code }: WatchView): boolean => exit_code !== null;

type Standing = Pick<WatchView, 'halt' | 'delivery' | 'state' | 'waiting_until'>;

/** Where a job or a task stands, in a few words. */
export function standingOf({ halt, delivery, state, waiting_until }: Standing): string {
  if (halt) return `${spoken(halt.halt_type)}: ${spoken(halt.reason)}`;
  if (waiting_until) return `usage limit, until ${clock(waiting_until)}`;
  if (delivery.landed) return 'on the base branch';
  if (delivery.outcome) return `${spoken(delivery.outcome)}, not on the base branch`;
  return state ? stateInWords(state) : '';
}

/** One job, as the watch page, the MCP panel and the dashboard show it. */
export function JobCard({ job }: { job: WatchView }): JSX.Element {
  return (
    <article class="card job">
      <header>
        <p class="soft">
          {job.kind} <code>{job.job_id}</code>
        </p>
        <h1>{job.title}</h1>
        <p class="facts" role="status">
          <Status of={job.status} />
          <span>{standingOf(job)}</span>
        </p>
      </header>
      <Log label="Latest output">{job.recent_output}</Log>
      <footer class="facts soft">
        <span>
          {job.ended_at ? 'Took' : 'Elapsed'} <Elapsed from={job.created_at} to={job.ended_at} />
        </span>
        {hasEnded(job) && <span>This status is final.</span>}
      </footer>
    </article>
  );
}
