import { removeFromQueue } from '../../operations/queues.js';
import { requiredArg, SignalboxCommand, type Answer } from '../cli/command.js';
import { queueText } from '../print/queue.js';

export default class QueueRemove extends SignalboxCommand {
  static override summary = 'Take a plan out of its queue. Its file, state and work stay.';
  static override examples = ['signalbox queue remove release'];
  static override args = { plan: requiredArg('The file or name of the plan.') };

  async run(): Promise<Answer> {
    const { args } = await this.parse(QueueRemove);
    const view = await removeFromQueue(this.context, args.plan);
    return { view, text: () => queueText(view) };
  }
}
