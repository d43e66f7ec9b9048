import { testNotifications } from '../../operations/config.js';
import { SignalboxCommand, type Answer } from '../cli/command.js';
import { lines } from '../print/words.js';

export default class NotifyTest extends SignalboxCommand {
  static override summary = 'Send a trial message to every notification target.';
  static override description = 'Exits 1 if any target was not reached.';
  static override examples = ['signalbox config notify-test'];

  async run(): Promise<Answer> {
    await this.parse(NotifyTest);
    const view = await testNotifications(this.context);
    const worded = view.targets.map(({ target, ok, detail }) => `${ok ? '✓' : '✗'} ${target}: ${detail}`);
    return { view, text: () => lines(...worded), exitCode: view.targets.every(({ ok }) => ok) ? 0 : 1 };
  }
}
