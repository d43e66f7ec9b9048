import { listPlans } from '../../operations/plans.js';
import { SignalboxCommand, type Answer } from '../cli/command.js';
import { planListText } from '../print/plan.js';

export default class StateList extends SignalboxCommand {
  static override summary = 'List the plans that have stored state.';
  static override examples = ['signalbox state list'];

  async run(): Promise<Answer> {
    await this.parse(StateList);
    const view = await listPlans(this.context, { withStateOnly: true });
    return { view, text: () => planListText(view) };
  }
}
