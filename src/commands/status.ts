import { getStatus } from '../operations/status.js';
import { SignalboxCommand, type Answer } from './cli/command.js';
import { jobTable } from './print/job.js';
import { waitingText } from './print/task.js';
import { damagedText, lines, paragraphs, section } from './print/words.js';

export default class Status extends SignalboxCommand {
  static override summary = 'Show what runs, what waits for someone, and what ended lately.';
  static override examples = ['signalbox status'];

  async run(): Promise<Answer> {
    await this.parse(Status);
    const view = getStatus(this.context);
    const text = (): string =>
      paragraphs(
        section('Running', jobTable(view.active)) || 'Nothing is running.',
        section(
          'Waiting for someone',
          lines(waitingText(view.attention), view.more_attention && 'There are more: signalbox task list'),
        ),
        section('Recent', jobTable(view.recent)),
        damagedText(view.damaged),
      );
    return { view, text };
  }
}
