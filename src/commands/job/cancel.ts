import { cancelJob } from '../../operations/control.js';
import { requiredArg, SignalboxCommand, type Answer } from '../cli/command.js';
import { jobText } from '../print/job.js';

export default class JobCancel extends SignalboxCommand {
  static override summary = 'Cancel a job and wait until it has stopped.';
  static override description = "Partial work stays on the task's branch. A job that has already ended stays as it is.";
  static override examples = ['signalbox job cancel j_0mf3'];
  static override args = { job: requiredArg('The job, or a unique start of its id.') };

  async run(): Promise<Answer> {
    const { args } = await this.parse(JobCancel);
    const view = await cancelJob(this.context, args.job);
    return { view, text: () => jobText(view) };
  }
}
