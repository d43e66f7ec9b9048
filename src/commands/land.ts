import { land } from '../operations/rerun.js';
import { requiredArg, SignalboxCommand, type Answer } from './cli/command.js';
import { backgroundFlag } from './cli/flags.js';
import { startAndFollow } from './cli/follow.js';

export default class Land extends SignalboxCommand {
  static override summary = 'Land kept work on the base branch, through the gates.';
  static override examples = ['signalbox land task_0mf3', 'signalbox land release'];
  static override args = { work: requiredArg('A task or a plan.') };
  static override flags = { ...backgroundFlag };

  async run(): Promise<Answer> {
    const { args, flags } = await this.parse(Land);
    return startAndFollow(this.context, flags.background, () => land(this.context, args.work));
  }
}
