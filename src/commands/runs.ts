import { boolean } from '@oclif/core/flags';
import { listRuns, sendRuns } from '../operations/usage.js';
import { SignalboxCommand, type Answer } from './cli/command.js';
import { pagingFlags } from './cli/flags.js';
import { costText, damagedText, duration, lines, moreText, table } from './print/words.js';

const HEADINGS = ['JOB', 'STATUS', 'CALLS', 'TIME', 'COST', 'TITLE'];

export default class Runs extends SignalboxCommand {
  static override summary = 'List the newest runs with their cost, or send them on.';
  static override examples = ['signalbox runs', 'signalbox runs --limit 100 --send'];
  static override flags = {
    send: boolean({ description: 'Post the listed runs to runs_url of config.yml.' }),
    ...pagingFlags,
  };

  async run(): Promise<Answer> {
    const { flags } = await this.parse(Runs);
    const view = flags.send ? await sendRuns(this.context, flags) : listRuns(this.context, flags);
    const rows = view.runs.map((run) => [
      run.job_id,
      run.status,
      String(run.cost.calls),
      duration(run.duration_ms),
      costText(run.cost),
      run.title,
    ]);
    const list =
      rows.length > 0 ? `${table([HEADINGS, ...rows])}\nCost of these runs: ${costText(view.cost)}` : 'No runs.';
    return {
      view,
      text: () =>
        lines(list, damagedText(view.damaged), moreText(view.next_cursor), view.sent && `✓ Sent: ${view.sent.detail}`),
    };
  }
}
