import { folderOf } from '../store/paths.js';
import { changesIn } from '../store/watch.js';
import { needsSupervisor, supervisorStarter } from '../supervisor/process/discovery.js';
import { codeOf } from '../system/errors.js';
import type { Context } from './context.js';
import { getJob } from './jobs.js';
import { find, load } from './records.js';
import type { JobView } from './views/job.js';

export interface Waiting {
  /** Ends the wait, not the job. */
  signal?: AbortSignal;
  /** Called at once, on every change and every second. Returning true ends the wait. */
  onPoll?: (jobId: string) => boolean | void;
}

/**
 * Refuses a job whose task or plan was stored by a newer Signalbox.
 * This version cannot finish it, so the wait would never end.
 */
function refuseIfNewer(context: Context, jobId: string): void {
  try {
    getJob(context, jobId);
  } catch (error) {
    if (codeOf(error) === 'newer_format') throw error;
  }
}

/** Waits until the job ends or the caller has had enough, and gives the job as it stands then. */
export async function waitForJob(
  context: Context,
  typedId: string,
  { signal, onPoll }: Waiting = {},
): Promise<JobView> {
  const { stateDir, commonDir } = context.repository;
  const { id } = find(context, 'job', typedId).snapshot.context;
  const changes = changesIn([folderOf(stateDir, 'job', id)], signal);
  const start = supervisorStarter(commonDir);
  try {
    while (!(await changes.next()).done) {
      const ended = load(context, 'job', id).snapshot.context.outcome !== null;
      if (onPoll?.(id) || ended) break;
      if (!needsSupervisor(stateDir)) continue;
      start();
      refuseIfNewer(context, id);
    }
  } finally {
    await changes.return(undefined);
  }
  return getJob(context, id);
}
