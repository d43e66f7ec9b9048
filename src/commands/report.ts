import { option } from '@oclif/core/flags';
import { getReport } from '../operations/report.js';
import { requiredArg, SignalboxCommand, type Answer } from './cli/command.js';
import { reportMarkdown } from './print/report.js';

export default class Report extends SignalboxCommand {
  static override summary = 'Tell what a plan asked for, what landed, what is parked, who must move, and the cost.';
  static override examples = ['signalbox report release > report.md', 'signalbox report release --format json'];
  static override args = { plan: requiredArg('The file or name of the plan.') };
  static override flags = {
    format: option({ options: ['md', 'json'], description: 'Markdown (md), or the same as --json.' })(),
  };

  async run(): Promise<Answer> {
    const { args } = await this.parse(Report);
    const view = await getReport(this.context, args.plan);
    return { view, text: () => reportMarkdown(view) };
  }
}
