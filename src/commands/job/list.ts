import { option, string } from '@oclif/core/flags';
import { JOB_STATUSES } from '../../../machines/schemas.js';
import { listJobs } from '../../operations/jobs.js';
import { SignalboxCommand, type Answer } from '../cli/command.js';
import { pagingFlags } from '../cli/flags.js';
import { jobTable } from '../print/job.js';
import { damagedText, lines, moreText } from '../print/words.js';

export default class JobList extends SignalboxCommand {
  static override summary = 'List jobs, newest first.';
  static override examples = ['signalbox job list', 'signalbox job list --status failed --limit 5'];
  static override flags = {
    status: option({ options: JOB_STATUSES, description: 'Only jobs with this status.' })(),
    parent: string({ description: "Only the jobs that ran inside this plan's job.", helpValue: 'JOB' }),
    ...pagingFlags,
  };

  async run(): Promise<Answer> {
    const { flags } = await this.parse(JobList);
    const view = listJobs(this.context, flags);
    return {
      view,
      text: () => lines(jobTable(view.jobs) || 'No jobs.', damagedText(view.damaged), moreText(view.next_cursor)),
    };
  }
}
