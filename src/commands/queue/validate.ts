import { validateQueues } from '../../operations/validate-queues.js';
import { optionalArg, SignalboxCommand, type Answer } from '../cli/command.js';
import { setupFlags } from '../cli/flags.js';
import { queueValidationText } from '../print/queue.js';

export default class QueueValidate extends SignalboxCommand {
  static override summary = 'Check queues before a run, and change nothing.';
  static override description =
    'Exits 1 if a plan has errors or a front plan cannot run. Plans in the wrong order, and files that two queues share, are warnings.';
  static override examples = ['signalbox queue validate', 'signalbox queue validate nightly'];
  static override args = { queue: optionalArg('Only this queue.') };
  static override flags = { mode: setupFlags.mode, delivery: setupFlags.delivery };

  async run(): Promise<Answer> {
    const { args, flags } = await this.parse(QueueValidate);
    const view = await validateQueues(this.context, { ...flags, ...args });
    return { view, text: () => queueValidationText(view), exitCode: view.valid ? 0 : 1 };
  }
}
