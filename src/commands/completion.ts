import { string as stringArg } from '@oclif/core/args';
import { SignalboxCommand, type Answer } from './cli/command.js';
import { describeCommands } from './cli/manual.js';
import { COMPLETIONS } from './print/completion.js';

export default class Completion extends SignalboxCommand {
  static override summary = "Print a script that completes Signalbox's commands and flags in your shell.";
  static override examples = [
    'signalbox completion bash >> ~/.bash_completion',
    'signalbox completion zsh > ~/.signalbox.zsh   # source it after compinit',
    'signalbox completion fish > ~/.config/fish/completions/signalbox.fish',
  ];
  static override args = {
    shell: stringArg({
      description: 'Your shell.',
      options: Object.keys(COMPLETIONS),
      required: true,
      ignoreStdin: true,
    }),
  };

  async run(): Promise<Answer> {
    const { shell } = (await this.parse(Completion)).args;
    const script = COMPLETIONS[shell as keyof typeof COMPLETIONS](await describeCommands(this.commands));
    return { view: { shell, script }, text: () => script };
  }
}
