import { getJob } from '../../operations/jobs.js';
import { requiredArg, SignalboxCommand, type Answer } from '../cli/command.js';
import { jobText } from '../print/job.js';

export default class JobStatus extends SignalboxCommand {
  static override summary = 'Show how a job stands.';
  static override description = "Exits 0 whatever the job's status; `job wait` exits with the job's own code.";
  static override examples = ['signalbox job status j_0mf3', 'signalbox job status j_0mf3 --json'];
  static override args = { job: requiredArg('The job, or a unique start of its id.') };

  async run(): Promise<Answer> {
    const { args } = await this.parse(JobStatus);
    const view = getJob(this.context, args.job);
    return { view, text: () => jobText(view) };
  }
}
