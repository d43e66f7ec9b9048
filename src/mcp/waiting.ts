import { jobSummary } from '../operations/jobs.js';
import { load } from '../operations/records.js';
import type { JobSummary, JobView } from '../operations/views/job.js';
import { waitForJob } from '../operations/wait.js';
import type { Call } from './tool.js';

/** Clients give up on a call after 60 seconds. */
export const MOST_WAIT_SECONDS = 45;
const LOOK_MS = 250;
const REPEAT_PROGRESS_MS = 5000;

/** Runs `work` with a signal that aborts when the call's does, or when the time is up. */
export async function within<T>(call: Call, seconds: number, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const timeUp = new AbortController();
  const timer = setTimeout(() => timeUp.abort(), 1000 * Math.min(seconds, MOST_WAIT_SECONDS));
  try {
    return await work(AbortSignal.any([call.signal, timeUp.signal]));
  } finally {
    clearTimeout(timer);
  }
}

/** What an open job needs from someone, such as a retry of a plan's halted task. Waiting and cancelling do not count. */
const needsOf = ({ next }: JobSummary): string[] =>
  next.filter(({ action }) => !['wait', 'cancel', 'revoke'].includes(action)).map((move) => JSON.stringify(move));

/** Waits until the job ends, or needs someone in a way that this connection has not been told of. */
export async function watchJob(call: Call, id: string, seconds: number): Promise<JobView> {
  const { context, progress, told } = call;
  let lookedAt = 0;
  let said = { message: '', at: 0 };
  const onPoll = (jobId: string): boolean => {
    const now = Date.now();
    // A noisy coder changes the job's folder many times a second.
    if (now - lookedAt < LOOK_MS) return false;
    lookedAt = now;
    const job = jobSummary(context, load(context, 'job', jobId));
    // Return before sending progress: some clients fail on progress that arrives together with the answer.
    if (job.exit_code !== null || needsOf(job).some((need) => !told.get(jobId)?.includes(need))) return true;
    const message = `${jobId}: ${job.state ?? job.status}`;
    if (message !== said.message || now - said.at >= REPEAT_PROGRESS_MS) {
      said = { message, at: now };
      progress(message);
    }
    return false;
  };
  const job = await within(call, seconds, (signal) => waitForJob(context, id, { signal, onPoll }));
  if (job.exit_code === null) told.set(job.job_id, needsOf(job));
  else told.delete(job.job_id);
  return job;
}
