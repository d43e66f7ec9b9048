import type { JSX } from 'preact';
import type { WatchView } from '../../views/watch.js';
import { spoken, Status } from './status.js';
import { clock, Elapsed } from './time.js';

/** Where a job stands, in a few words. */
export function standingOf({ halt, delivery, state, waiting_until }: Omit<WatchView, 'recent_output'>): string {
  if (halt) return `${spoken(halt.halt_type)}: ${spoken(halt.reason)}`;
  if (waiting_until) return `usage limit, until ${clock(waiting_until)}`;
  if (state) return spoken(state);
  if (delivery.landed) return 'on the base branch';
  return delivery.outcome ? `${spoken(delivery.outcome)}, not on the base branch` : '';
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
      <pre class="text" tabIndex={0} aria-label="Latest output">
        {job.recent_output || 'No output yet.'}
      </pre>
      <footer class="facts soft">
        <span>
          {job.ended_at ? 'Took' : 'Elapsed'} <Elapsed from={job.created_at} to={job.ended_at} />
        </span>
        {job.exit_code !== null && <span>This status is final.</span>}
      </footer>
    </article>
  );
}
