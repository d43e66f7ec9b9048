import type { Command } from '@oclif/core/command';
import { CommandHelp } from '@oclif/core/help';
import type { Config } from '@oclif/core/interfaces';
import { nearest } from '../../config/nearest.js';
import type { Refusal } from '../../system/errors.js';
import { indent, table } from '../print/words.js';
import { COMMANDS } from '../registry.js';
import { usageError } from './command.js';
import { describeCommands, type Parameter } from './manual.js';

const CONFIG = { bin: 'signalbox', topicSeparator: ' ', platform: process.platform } as Config;
const NAMES = Object.keys(COMMANDS);

const under = (topic = ''): string[] => NAMES.filter((name) => name.startsWith(`${topic} `));
const byName = (parts: Parameter[] = []): object => Object.fromEntries(parts.map((part) => [part.name, part]));

async function listOf(names: string[]): Promise<string> {
  return `COMMANDS\n${indent(table((await describeCommands(names)).map(({ name, summary }) => [name, summary])))}`;
}

export async function commandHelp(name: string): Promise<string> {
  const [entry] = await describeCommands([name]);
  const command = { ...entry, id: name, aliases: [], args: byName(entry?.args), flags: byName(entry?.flags) };
  const maxWidth = Math.max(80, process.stdout.columns || 100);
  const body = new CommandHelp(command as unknown as Command.Loadable, CONFIG, { maxWidth }).generate();
  return [entry?.summary, body, ...(under(name).length > 0 ? [await listOf(under(name))] : [])].join('\n\n');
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
