import { useShortNames } from '../../operations/short-names.js';
import { build } from '../../system/build.js';
import { ALIASES, COMMANDS } from '../registry.js';
import type { SignalboxCommand } from './command.js';
import { writeJson, writeText } from './output.js';

/** Splits the command's name, of one or two words, from its arguments. */
function split(argv: string[]): { name: string | null; rest: string[] } {
  for (const length of [2, 1]) {
    const typed = argv.slice(0, length).join(' ');
    const name = Object.hasOwn(ALIASES, typed) ? (ALIASES[typed] ?? typed) : typed;
    if (Object.hasOwn(COMMANDS, name)) return { name, rest: argv.slice(length) };
  }
  return { name: null, rest: argv };
}

/** Runs a command line, prints its answer or its refusal, and sets the exit code. */
export async function dispatch(argv: string[]): Promise<void> {
  const end = argv.includes('--') ? argv.indexOf('--') : argv.length;
  const has = (...flags: string[]): boolean => argv.slice(0, end).some((word) => flags.includes(word));
  // `report --format json` means the same as `--json`, so its refusals are JSON too.
  const json =
    has('--json') || (argv[0] === 'report' && has('--format=json', 'json') && has('--format=json', '--format'));
  const words = argv.filter((word, index) => index > end || word !== '--json');
  const { name, rest } = split(words[0] === 'help' ? words.slice(1) : words);
  let command: SignalboxCommand | undefined;
  try {
    if (['--version', '-v', 'version'].includes(words[0] ?? '')) {
      const { version } = build();
      return json ? writeJson('version', true, { version }) : writeText(`signalbox ${version}`);
    }
    const wantsHelp = has('--help', '-h') || words[0] === 'help' || argv.length === 0;
    const load = name === null ? undefined : COMMANDS[name];
    if (wantsHelp || !name || !load) {
      const help = await import('./help.js');
      if (!wantsHelp) throw help.unknownCommand(rest);
      return writeText(await (name ? help.commandHelp(name) : help.generalHelp(rest)));
    }
    command = new (await load()).default(json ? ['--json', ...rest] : rest, COMMANDS);
    const answer = await command.run();
    if (!answer) return;
    if (command.opened) await useShortNames(command.opened, answer.view);
    process.exitCode = answer.exitCode ?? 0;
    if (json) writeJson(name, true, answer.view);
    else writeText(answer.text());
  } catch (error) {
    const { reportFailure } = await import('./failure.js');
    reportFailure(error, { name, json, context: command?.opened ?? null, exit: command?.refusalExit });
  }
}
