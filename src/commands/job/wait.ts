import { string } from '@oclif/core/flags';
import { parseDuration, parseTimeout, TIMEOUT_FORMAT } from '../../config/duration.js';
import { waitForJob } from '../../operations/wait.js';
import { requiredArg, SignalboxCommand, usageError, type Answer } from '../cli/command.js';
import { ProgressPrinter } from '../cli/progress.js';
import { jobText } from '../print/job.js';
import { paragraphs } from '../print/words.js';

const TIMED_OUT = 124;

export default class JobWait extends SignalboxCommand {
  static override summary = 'Wait for a job to end, and exit with its code.';
  static override examples = ['signalbox job wait j_0mf3', 'signalbox job wait j_0mf3 --timeout 10m'];
  static override args = { job: requiredArg('The job, or a unique start of its id.') };
  static override flags = {
    timeout: string({ description: 'Give up after this long, with exit 124. The job goes on.', helpValue: 'DURATION' }),
  };

  async run(): Promise<Answer> {
    const { args, flags } = await this.parse(JobWait);
    const { timeout } = flags;
    const ms = timeout === undefined ? undefined : parseDuration(timeout) === 0 ? 0 : parseTimeout(timeout);
    if (ms === null) throw usageError(`--timeout must be ${TIMEOUT_FORMAT}.`);
    const progress = new ProgressPrinter(this.context, process.stderr, 0);
    const waiting = { signal: ms === undefined ? undefined : AbortSignal.timeout(ms), onPoll: progress.onPoll };
    const view = await waitForJob(this.context, args.job, waiting).finally(() => progress.erase());
    const text = (): string =>
      paragraphs(view.exit_code === null && 'The timeout passed; the job goes on.', jobText(view));
    return { view, text, exitCode: view.exit_code ?? TIMED_OUT };
  }
}
