import { boolean, integer, option } from '@oclif/core/flags';
import { getLogs } from '../../operations/logs.js';
import { waitForJob } from '../../operations/wait.js';
import { requiredArg, SignalboxCommand, type Answer } from '../cli/command.js';
import { ProgressPrinter } from '../cli/progress.js';
import { jobText } from '../print/job.js';

export default class JobLogs extends SignalboxCommand {
  static override summary = "Print a job's log, or follow it.";
  static override examples = [
    'signalbox job logs j_0mf3 --tail 50',
    'signalbox logs j_0mf3 --watch',
    'signalbox job logs j_0mf3 --stream stderr',
  ];
  static override args = { job: requiredArg('The job, or a unique start of its id.') };
  static override flags = {
    tail: integer({ description: 'Only the last lines.', min: 0, helpValue: 'N' }),
    stream: option({
      options: ['output', 'stdout', 'stderr'] as const,
      description: "The readable log (the default), or the coder's own output in the last attempt.",
    })(),
    watch: boolean({
      char: 'f',
      description: 'Follow until the job ends. Ctrl-C leaves it running.',
      exclusive: ['stream'],
    }),
  };

  async run(): Promise<Answer> {
    const { args, flags } = await this.parse(JobLogs);
    if (!flags.watch) {
      const view = getLogs(this.context, args.job, flags);
      return { view, text: () => view.text };
    }
    const progress = new ProgressPrinter(this.context, flags.json ? process.stderr : process.stdout, flags.tail);
    const view = await waitForJob(this.context, args.job, progress).finally(() => progress.erase());
    return { view, text: () => `\n${jobText(view)}` };
  }
}
