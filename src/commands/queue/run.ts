import { boolean, integer } from '@oclif/core/flags';
import { runQueue } from '../../operations/queues.js';
import { optionalArg, SignalboxCommand, type Answer } from '../cli/command.js';
import { backgroundFlag, setupFlags } from '../cli/flags.js';
import { startAndFollow } from '../cli/follow.js';

export default class QueueRun extends SignalboxCommand {
  static override summary = "Run a queue's plans in order.";
  static override description =
    'Follows the job, and Ctrl-C cancels it. Exits 0 when all the work is on the base branch, ' +
    '2 when it passed but has not landed, 5 when a plan stopped or could not start, and 130 when cancelled.';
  static override examples = [
    'signalbox queue run',
    'signalbox queue run nightly --non-blocking --parallel 2 --background',
  ];
  static override args = { queue: optionalArg('The queue (default).') };
  static override flags = {
    'non-blocking': boolean({ description: 'Go on past a plan that stops. It stays in the queue.' }),
    parallel: integer({ description: 'How many plans may run at once (1).', min: 1, helpValue: 'N' }),
    ...setupFlags,
    ...backgroundFlag,
  };

  async run(): Promise<Answer> {
    const { args, flags } = await this.parse(QueueRun);
    const request = { ...flags, ...args, nonBlocking: flags['non-blocking'] };
    return startAndFollow(this.context, flags.background, () => runQueue(this.context, request));
  }
}
