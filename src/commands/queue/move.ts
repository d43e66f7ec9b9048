import { moveInQueue } from '../../operations/queues.js';
import { requiredArg, SignalboxCommand, type Answer } from '../cli/command.js';
import { placingFlags } from '../cli/flags.js';
import { queueText } from '../print/queue.js';

export default class QueueMove extends SignalboxCommand {
  static override summary = 'Move a plan within its queue, or to another.';
  static override description = 'With no place given, it goes to the back. A running plan cannot be moved.';
  static override examples = [
    'signalbox queue move release --front',
    'signalbox queue move release --to nightly --after cleanup',
  ];
  static override args = { plan: requiredArg('The file or name of the plan.') };
  static override flags = placingFlags;

  async run(): Promise<Answer> {
    const { args, flags } = await this.parse(QueueMove);
    const view = await moveInQueue(this.context, args.plan, flags);
    return { view, text: () => queueText(view) };
  }
}
