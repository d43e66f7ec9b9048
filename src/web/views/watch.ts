import type { Context } from '../../operations/context.js';
import { jobSummary } from '../../operations/jobs.js';
import { getLogs } from '../../operations/logs.js';
import { load } from '../../operations/records.js';
import type { JobSummary } from '../../operations/views/job.js';
import { jobLogPath } from '../../store/paths.js';
import type { Source } from '../live.js';
import { fromRecords } from '../records.js';

const LINES = 10;

/** All that the holder of a watch link learns. */
export interface WatchView extends Pick<
  JobSummary,
  'job_id' | 'kind' | 'title' | 'status' | 'state' | 'exit_code' | 'created_at' | 'ended_at' | 'waiting_until'
> {
  halt: { halt_type: string; reason: string } | null;
  delivery: { landed: boolean; outcome: string | null };
  recent_output: string;
}

function watchView(context: Context, id: string, lines: number): WatchView {
  const job = jobSummary(context, load(context, 'job', id));
  const { job_id, kind, title, status, state, exit_code, created_at, ended_at, waiting_until, halt, delivery } = job;
  return {
    ...{ job_id, kind, title, status, state, exit_code, created_at, ended_at, waiting_until },
    halt: halt && { halt_type: halt.halt_type, reason: halt.reason },
    delivery: { landed: delivery.landed, outcome: delivery.outcome },
    recent_output: getLogs(context, id, { tail: lines }).text,
  };
}

export function watchSource(context: Context, id: string, lines = LINES): Source<WatchView> {
  const { repository } = context;
  return fromRecords(repository, () => watchView(context, id, lines), jobLogPath(repository.stateDir, id));
}
