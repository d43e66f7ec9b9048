import { locateState } from '../../operations/status.js';
import { optionalArg, SignalboxCommand, type Answer } from '../cli/command.js';

export default class StateWhere extends SignalboxCommand {
  static override summary = "Print the folder that holds the state, or one plan's.";
  static override examples = ['signalbox state where', 'signalbox state where release'];
  static override args = { plan: optionalArg('The file or name of a plan.') };

  async run(): Promise<Answer> {
    const { args } = await this.parse(StateWhere);
    const view = await locateState(this.context, args.plan);
    return { view, text: () => view.path };
  }
}
