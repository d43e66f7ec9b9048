import { stringify } from 'yaml';
import { showConfig } from '../../operations/config.js';
import { SignalboxCommand, type Answer } from '../cli/command.js';
import { setupFlags } from '../cli/flags.js';

export default class ConfigShow extends SignalboxCommand {
  static override summary = 'Show the protocol and your config as they apply, with secrets redacted.';
  static override examples = ['signalbox config show', 'signalbox config show --mode docs'];
  static override flags = { mode: setupFlags.mode };

  async run(): Promise<Answer> {
    const { flags } = await this.parse(ConfigShow);
    const view = await showConfig(this.context, flags.mode);
    const yaml = (value: object): string => stringify(value, { aliasDuplicateObjects: false });
    const protocol = view.protocol ? yaml(view.protocol) : '# There is none: run `signalbox init`.\n';
    return {
      view,
      text: () =>
        `# ${view.protocol_path} (timeouts in milliseconds)\n${protocol}---\n# ${view.config_path}\n${yaml(view.config)}`,
    };
  }
}
