import type { Context } from '../../operations/context.js';
import { cancelJob } from '../../operations/control.js';
import type { JobView } from '../../operations/views/job.js';
import { waitForJob } from '../../operations/wait.js';
import { jobText } from '../print/job.js';
import type { Answer } from './command.js';
import { ProgressPrinter } from './progress.js';

const INTERRUPTED = 130;

/** Starts a job and follows it to its end, unless `background`. Ctrl-C cancels it; a second leaves at once. */
export async function startAndFollow(
  context: Context,
  background: boolean,
  start: () => Promise<JobView>,
): Promise<Answer> {
  if (background) {
    const job = await start();
    return { view: job, text: () => jobText(job) };
  }
  const interrupt = new AbortController();
  const onInterrupt = (): void => (interrupt.signal.aborted ? process.exit(INTERRUPTED) : interrupt.abort());
  const progress = new ProgressPrinter(context);
  // Listening first, so that a Ctrl-C during the submission does not leave a job running unseen.
  process.on('SIGINT', onInterrupt);
  try {
    const { job_id, title } = await start();
    progress.say(`Started ${job_id}: ${title}`);
    let job = await waitForJob(context, job_id, { signal: interrupt.signal, onPoll: progress.onPoll });
    if (job.exit_code === null) {
      progress.say('Cancelling; partial work is kept.');
      job = await cancelJob(context, job_id, { onPoll: progress.onPoll });
    }
    return { view: job, text: () => jobText(job), exitCode: job.exit_code ?? INTERRUPTED };
  } finally {
    progress.erase();
    process.off('SIGINT', onInterrupt);
  }
}
