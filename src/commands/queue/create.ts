import { createQueue } from '../../operations/queues.js';
import { requiredArg, SignalboxCommand, type Answer } from '../cli/command.js';

export default class QueueCreate extends SignalboxCommand {
  static override summary = 'Make a queue beside the default one.';
  static override examples = ['signalbox queue create nightly'];
  static override args = { queue: requiredArg('Its name.') };

  async run(): Promise<Answer> {
    const { args } = await this.parse(QueueCreate);
    const view = await createQueue(this.context, args.queue);
    return {
      view,
      text: () => `Made the queue ${args.queue}. Fill it with: signalbox queue add <plan> --to ${args.queue}`,
    };
  }
}
