import type { Command } from '@oclif/core/command';
import { CommandHelp } from '@oclif/core/help';
import type { Config } from '@oclif/core/interfaces';
import { nearest } from '../../config/nearest.js';
import type { Refusal } from '../../system/errors.js';
import { indent, table } from '../print/words.js';
import { COMMANDS } from '../registry.js';
import { usageError, type CommandClass } from './command.js';

const CONFIG = { bin: 'signalbox', topicSeparator: ' ', platform: process.platform } as Config;
const NAMES = Object.keys(COMMANDS);

const under = (topic = ''): string[] => NAMES.filter((name) => name.startsWith(`${topic} `));
const load = async (name: string): Promise<CommandClass | undefined> => (await COMMANDS[name]?.())?.default;
const named = (parts: object = {}): object =>
  Object.fromEntries(Object.entries(parts).map(([name, part]) => [name, { ...part, name }]));

async function listOf(names: string[]): Promise<string> {
  const commands = await Promise.all(names.map(load));
  return `COMMANDS\n${indent(table(names.flatMap((name, at) => (commands[at]?.hidden ? [] : [[name, commands[at]?.summary ?? '']]))))}`;
}

export async function commandHelp(name: string): Promise<string> {
  const { summary, description, examples, args, flags, baseFlags } = (await load(name)) ?? {};
  const command = {
    id: name,
    summary,
    description,
    examples,
    aliases: [],
    args: named(args),
    flags: named({ ...flags, ...baseFlags }),
  };
  const maxWidth = Math.max(80, process.stdout.columns || 100);
  const body = new CommandHelp(command as unknown as Command.Loadable, CONFIG, { maxWidth }).generate();
  return [summary, body, ...(under(name).length > 0 ? [await listOf(under(name))] : [])].join('\n\n');
}

export async function overview(words: string[]): Promise<string> {
  const topic = words.find((word) => !word.startsWith('-'));
  if (topic !== undefined && under(topic).length === 0) throw unknownCommand([topic]);
  return [
    'Runs coding agents on tasks in git worktrees, checks their work, and lands only what passed.',
    `USAGE\n  $ signalbox ${topic ? `${topic} ` : ''}COMMAND [--json] [--help]`,
    await listOf(topic ? under(topic) : NAMES),
  ].join('\n\n');
}

export function unknownCommand([first = '', second]: string[]): Refusal {
  if (under(first).length > 0) {
    const message = second ? `There is no command "${first} ${second}".` : `"${first}" needs a second word.`;
    return usageError(message, `Use one of: ${under(first).join(', ')}.`);
  }
  const guess = nearest(first, [...new Set(NAMES.map((name) => name.split(' ')[0] ?? name))]);
  return usageError(
    `There is no command ${JSON.stringify(first)}.`,
    `${guess ? `Did you mean "${guess}"? ` : ''}See \`signalbox --help\`.`,
  );
}
