import { prune } from '../operations/control.js';
import { SignalboxCommand, type Answer } from './cli/command.js';
import { lines } from './print/words.js';

export default class Prune extends SignalboxCommand {
  static override summary = 'Remove the worktrees and branches that no unlanded work needs.';
  static override examples = ['signalbox prune'];

  async run(): Promise<Answer> {
    await this.parse(Prune);
    const view = await prune(this.context);
    const removed = [...view.worktrees, ...view.refs].map((name) => `Removed ${name}`);
    return { view, text: () => lines(...removed) || 'Nothing to remove.' };
  }
}
