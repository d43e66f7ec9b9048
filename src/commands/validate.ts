import { option, string } from '@oclif/core/flags';
import { validate } from '../operations/validate.js';
import type { ValidationView } from '../operations/views/validation.js';
import { optionalArg, SignalboxCommand, usageError, type Answer } from './cli/command.js';
import { setupFlags } from './cli/flags.js';
import { resultsText } from './print/outcome.js';
import { costText, indent, lines, nextText, paragraphs } from './print/words.js';

const EXITS = { pass: 0, blocker: 1, escalate: 2, validator_error: 3, internal_error: 4 };

function validationText({ status, phase, checked, validator_results, halt, cost, next }: ValidationView): string {
  const passed = validator_results.filter(({ severity }) => severity === 'pass').map((each) => each.validator_id);
  const mark = status === 'pass' ? '✓' : status === 'escalate' ? '!' : '✗';
  const unchecked = phase === 'pre' ? 'no pre validator, so nothing judged it' : 'no test or post validator';
  return paragraphs(
    lines(
      `${mark} ${phase === 'pre' ? 'The spec' : "The checkout's changes"}: ${status}`,
      passed.length > 0 && indent(`Passed: ${passed.join(', ')}`),
      indent(resultsText(validator_results)),
      halt?.halt_type.endsWith('_error') && halt.reason !== 'no_verdict' && indent(halt.hint),
      !halt && !checked && `! The protocol has ${unchecked}.`,
      cost.calls > 0 && indent(`Cost: ${costText(cost)}`),
    ),
    nextText(next),
  );
}

export default class Validate extends SignalboxCommand {
  static override summary = "Judge a spec, or the checkout's changes, with no coder.";
  static override description =
    'Exits 0 for pass, 1 for blocker, 2 for escalate, 3 for validator_error or a refused request, and 4 for internal_error.';
  static override examples = [
    'signalbox validate "Add an endpoint that deletes accounts"',
    'signalbox validate --phase post',
  ];
  static override args = { spec: optionalArg('What is to be done, or what the changes are meant to do.') };
  static override flags = {
    phase: option({
      options: ['pre', 'post'] as const,
      description: "pre judges the spec, post the checkout's changes (pre if a spec is given).",
    })(),
    module: string({ description: "Hold the changes to one of the protocol's modules.", helpValue: 'NAME' }),
    mode: setupFlags.mode,
  };

  /** Exit 1 means `blocker` here, so a refusal needs another code. */
  override refusalExit = (code: string): number => EXITS[code === 'internal_error' ? code : 'validator_error'];

  async run(): Promise<Answer> {
    const { args, flags } = await this.parse(Validate);
    const { phase = args.spec === undefined ? 'post' : 'pre', module, mode } = flags;
    if (phase === 'pre' && args.spec === undefined) throw usageError('--phase pre needs a spec.');
    const view = await validate(this.context, { phase, spec: args.spec, module, mode });
    return { view, text: () => validationText(view), exitCode: EXITS[view.status] };
  }
}
