import { addToQueue } from '../../operations/queues.js';
import { requiredArg, SignalboxCommand, type Answer } from '../cli/command.js';
import { placingFlags } from '../cli/flags.js';
import { queueText } from '../print/queue.js';
import { nextText, paragraphs } from '../print/words.js';

export default class QueueAdd extends SignalboxCommand {
  static override summary = 'Put a plan in a queue.';
  static override description = "The plan's file is read when its turn comes, so it can be edited while it waits.";
  static override examples = [
    'signalbox queue add docs/release.md',
    'signalbox queue add cleanup --to nightly --front',
  ];
  static override args = { plan: requiredArg('The file or name of the plan.') };
  static override flags = placingFlags;

  async run(): Promise<Answer> {
    const { args, flags } = await this.parse(QueueAdd);
    const view = await addToQueue(this.context, args.plan, flags);
    return { view, text: () => paragraphs(queueText(view), nextText(view.next)) };
  }
}
