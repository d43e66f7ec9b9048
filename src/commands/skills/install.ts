import { boolean, option } from '@oclif/core/flags';
import { protocolIfAny } from '../../operations/plans.js';
import { installSkills, skillFolders } from '../../operations/skills.js';
import { SignalboxCommand, type Answer } from '../cli/command.js';
import { lines, table } from '../print/words.js';

export default class SkillsInstall extends SignalboxCommand {
  static override summary = 'Install Agent Skills that teach your own agent to use Signalbox.';
  static override description =
    'Four skills: write a plan, debug a failed criterion, summarise a run, and orchestrate over MCP. ' +
    'They go to .claude/skills for Claude Code, and to .agents/skills for Codex, Gemini CLI and opencode.';
  static override examples = ['signalbox skills install', 'signalbox skills install --agent codex --user'];
  static override flags = {
    agent: option({ options: ['claude', 'codex', 'gemini', 'opencode'] as const })({
      description: "Default: the protocol's coder if it is one of these, else all.",
    }),
    user: boolean({ description: 'Install in your home folder instead of this repository.' }),
    force: boolean({ description: 'Also replace skills that have been edited.' }),
  };

  async run(): Promise<Answer> {
    const { flags } = await this.parse(SkillsInstall);
    const root = flags.user ? null : this.context.repository.root;
    const agent = flags.agent ?? (root ? (await protocolIfAny(root))?.coder.agent : undefined);
    const skills = installSkills(skillFolders(agent, root, process.env), flags.force);
    const edited = skills.some(({ outcome }) => outcome === 'edited');
    return {
      view: { skills },
      text: () =>
        lines(
          table(skills.map(({ outcome, path }) => [outcome, path])),
          edited && '! Edited skills were left alone. Pass --force to replace them.',
        ),
    };
  }
}
