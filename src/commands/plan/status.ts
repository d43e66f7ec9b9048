import { getPlan } from '../../operations/plans.js';
import { requiredArg, SignalboxCommand, type Answer } from '../cli/command.js';
import { haltText } from '../print/outcome.js';
import { planDeliveryText, planTasksText } from '../print/plan.js';
import { nextText, paragraphs } from '../print/words.js';

export default class PlanStatus extends SignalboxCommand {
  static override summary = "Show how a plan's tasks stand.";
  static override examples = ['signalbox plan status release'];
  static override args = { plan: requiredArg('The file or name of the plan.') };

  async run(): Promise<Answer> {
    const { args } = await this.parse(PlanStatus);
    const view = await getPlan(this.context, args.plan);
    const { plan_name, status, title, tasks, halt, delivery, next } = view;
    const ended = status !== null && status !== 'running';
    const text = (): string =>
      paragraphs(
        `${plan_name} ${status ?? 'has never run'}: ${title}`,
        planTasksText(tasks),
        haltText(halt),
        ended && planDeliveryText(delivery, tasks),
        nextText(next),
      );
    return { view, text };
  }
}
