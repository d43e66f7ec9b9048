import { validatePlan } from '../../operations/plans.js';
import { problemLine } from '../../plans/plan.js';
import { requiredArg, SignalboxCommand, type Answer } from '../cli/command.js';
import { setupFlags } from '../cli/flags.js';
import { count, lines, nextText, paragraphs } from '../print/words.js';

export default class PlanValidate extends SignalboxCommand {
  static override summary = "Report all of a plan's problems, without running it.";
  static override description = 'Exits 1 if any problem is an error.';
  static override examples = ['signalbox plan validate docs/release.md'];
  static override args = { plan: requiredArg('The file or name of the plan.') };
  static override flags = { mode: setupFlags.mode };

  async run(): Promise<Answer> {
    const { args, flags } = await this.parse(PlanValidate);
    const view = await validatePlan(this.context, args.plan, flags.mode);
    const errors = view.problems.filter(({ severity }) => severity === 'error').length;
    const verdict = view.valid
      ? `✓ ${view.plan_name} is valid: ${count(view.task_count, 'task')}.`
      : `✗ ${view.plan_name} has ${count(errors, 'error')}.`;
    return {
      view,
      text: () => paragraphs(lines(...view.problems.map(problemLine), verdict), nextText(view.next)),
      exitCode: view.valid ? 0 : 1,
    };
  }
}
