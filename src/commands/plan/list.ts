import { listPlans } from '../../operations/plans.js';
import { SignalboxCommand, type Answer } from '../cli/command.js';
import { planListText } from '../print/plan.js';

export default class PlanList extends SignalboxCommand {
  static override summary = 'List the plans in .signalbox/plans and those that have run.';
  static override examples = ['signalbox plan list'];

  async run(): Promise<Answer> {
    await this.parse(PlanList);
    const view = await listPlans(this.context);
    return { view, text: () => planListText(view) };
  }
}
