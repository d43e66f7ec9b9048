import { heal } from '../operations/heal.js';
import type { Correction, FailedHint, HealView } from '../operations/views/heal.js';
import { requiredArg, SignalboxCommand, type Answer } from './cli/command.js';
import { confirm, hasTerminal, isInsideJob } from './cli/confirm.js';
import { writeText } from './cli/output.js';
import { count, indent, lines, nextText, paragraphs } from './print/words.js';

const SOURCES = { git: 'git shows that the file moved', judge: 'Proposed by the judge' };

const about = ({ name, criterion_id, criterion }: FailedHint): string => `${name}, ${criterion_id}: ${criterion}`;

const changeText = ({ hint, proposed, by, evidence }: Correction): string =>
  indent(
    lines(
      `- [${hint}]`,
      `+ [${proposed}]`,
      `${SOURCES[by]}. It fails before the work and holds on it:`,
      indent(evidence),
    ),
  );

function healText({ path, proposals, unhealed, proposed_file, next }: HealView): string {
  const applied = proposals.filter(({ applied }) => applied).length;
  const outcome = proposed_file
    ? `There is no terminal to ask at, so the plan is unchanged. The proposals are in ${proposed_file}`
    : proposals.length + unhealed.length === 0
      ? 'No stopped task of this plan has a failed grep or no-grep hint.'
      : `${applied > 0 ? `✓ Corrected ${count(applied, 'hint')} in` : 'Nothing was changed in'} ${path}`;
  return paragraphs(
    ...(proposed_file ? proposals.map((each) => lines(about(each), changeText(each))) : []),
    ...unhealed.map((each) => lines(`! ${about(each)}`, indent(`No proposal for [${each.hint}]: ${each.reason}`))),
    outcome,
    nextText(next),
  );
}

export default class Heal extends SignalboxCommand {
  static override summary = "Propose corrections for a plan's failed grep and no-grep hints.";
  static override description =
    'Follows a file that git shows to have moved, or else asks the judge. ' +
    "Each proposal holds on the task's work and fails before it. " +
    'Asks y/N for each, and changes only that hint; with no terminal it writes <plan>.proposed.md instead.';
  static override examples = ['signalbox heal docs/release.md'];
  static override args = { plan: requiredArg('The file or name of the plan.') };

  async run(): Promise<Answer> {
    const { args } = await this.parse(Heal);
    const atTerminal = {
      onLook: (failed: FailedHint) => writeText(`\n${about(failed)}`, process.stderr),
      confirm(correction: Correction) {
        writeText(changeText(correction), process.stderr);
        return confirm('Change this hint?');
      },
    };
    const view = await heal(this.context, args.plan, hasTerminal() && !isInsideJob() ? atTerminal : {});
    return { view, text: () => healText(view) };
  }
}
