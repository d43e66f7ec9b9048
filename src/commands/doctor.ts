import { doctor } from '../operations/doctor.js';
import { SignalboxCommand, type Answer } from './cli/command.js';
import { indent, lines } from './print/words.js';

const MARKS = { ok: '✓', warn: '!', fail: '✗' };

export default class Doctor extends SignalboxCommand {
  static override summary = 'Check that a task could run here, and say with which agent.';
  static override description = 'It calls no model. Exits 1 if a check fails.';
  static override examples = ['signalbox doctor'];

  async run(): Promise<Answer> {
    await this.parse(Doctor);
    const view = await doctor(this.context);
    const worded = view.checks.map(({ name, status, detail, hint }) =>
      lines(`${MARKS[status]} ${name}: ${detail}`, hint && indent(hint, 4)),
    );
    return { view, text: () => lines(...worded), exitCode: view.healthy ? 0 : 1 };
  }
}
