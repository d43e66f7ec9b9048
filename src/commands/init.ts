import { init } from '../operations/init.js';
import { SignalboxCommand, type Answer } from './cli/command.js';
import { nextText, paragraphs, section, table } from './print/words.js';

export default class Init extends SignalboxCommand {
  static override summary = "Write a first protocol from the project's agent, tests and installer.";
  static override description = 'An existing protocol is never overwritten.';
  static override examples = ['signalbox init'];

  async run(): Promise<Answer> {
    await this.parse(Init);
    const view = init(this.context);
    const { agent, test, prepare, copy } = view.detected;
    const found = Object.entries({ agent, test, prepare, copy: copy.join(', ') }).map(([key, value]) => [
      key,
      value || 'none found',
    ]);
    const text = (): string =>
      paragraphs(
        view.created ? `✓ Wrote ${view.path}` : `! ${view.path} exists, and is left as it is.`,
        section('Detected', table(found)),
        view.created && !test && '! Set `test` in the protocol: work that nothing checked needs your review to land.',
        section(`To let ${agent} hand tasks to Signalbox`, view.register_command),
        nextText(view.next),
      );
    return { view, text };
  }
}
