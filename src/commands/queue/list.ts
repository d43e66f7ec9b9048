import { listQueues } from '../../operations/queues.js';
import { SignalboxCommand, type Answer } from '../cli/command.js';
import { queueText } from '../print/queue.js';
import { damagedText, nextText, paragraphs } from '../print/words.js';

export default class QueueList extends SignalboxCommand {
  static override summary = 'List the queues, each with its plans in run order.';
  static override examples = ['signalbox queue'];

  async run(): Promise<Answer> {
    await this.parse(QueueList);
    const view = listQueues(this.context);
    const { queues, damaged } = view;
    return {
      view,
      text: () =>
        paragraphs(...queues.map(queueText), damagedText(damaged), nextText(queues.flatMap(({ next }) => next))),
    };
  }
}
