import type { Command } from '@oclif/core/command';
import { CommandHelp } from '@oclif/core/help';
import type { Config } from '@oclif/core/interfaces';
import { nearest } from '../../config/nearest.js';
import type { Refusal } from '../../system/errors.js';
import { indent, table } from '../print/words.js';
import { ALIASES, COMMANDS, GROUPS } from '../registry.js';
import { usageError } from './command.js';
import { describeCommands, type Parameter } from './manual.js';

const CONFIG = { bin: 'signalbox', topicSeparator: ' ', platform: process.platform } as Config;
const NAMES = Object.keys(COMMANDS);

const under = (topic = ''): string[] => NAMES.filter((name) => name.startsWith(`${topic} `));
const firstWord = (name: string): string => name.split(' ')[0] ?? name;
const secondWords = (topic: string): string[] =>
  [...Object.keys(ALIASES), ...NAMES].flatMap(
    (name) => (firstWord(name) === topic && name.match(/ (\w.*)/)?.[1]) || [],
  );
const byName = (parts: Parameter[] = []): object => Object.fromEntries(parts.map((part) => [part.name, part]));

async function listOf(names: string[]): Promise<string> {
  return `COMMANDS\n${indent(table((await describeCommands(COMMANDS, names)).map(({ name, summary }) => [name, summary])))}`;
}

export async function commandHelp(name: string): Promise<string> {
  const [entry] = await describeCommands(COMMANDS, [name]);
  const command = {
    ...entry,
    summary: '',
    id: name,
    aliases: [],
    args: byName(entry?.args),
    flags: byName(entry?.flags),
  };
  const maxWidth = Math.max(80, process.stdout.columns || 100);
  const body = new CommandHelp(command as unknown as Command.Loadable, CONFIG, { maxWidth }).generate();
  return [entry?.summary, body, ...(under(name).length > 0 ? [await listOf(under(name))] : [])].join('\n\n');
}

/** One line for each first word, so that the whole fits a screen. */
async function groupedList(): Promise<string[]> {
  const entries = await describeCommands(
    COMMANDS,
    NAMES.filter((name) => under(firstWord(name)).length < 2),
  );
  const about = (word: string): string[] => {
    const only = entries.find(({ name }) => firstWord(name) === word);
    return only ? [only.name, only.summary] : [`${word} …`, secondWords(word).join(', ')];
  };
  const width = Math.max(...entries.map(({ name }) => name.length));
  return Object.entries(GROUPS).map(([heading, group]) => {
    const rows = [...new Set(Object.keys(group).map(firstWord))].map(about);
    return `${heading.toUpperCase()}\n${indent(table(rows.map(([name = '', text = '']) => [name.padEnd(width), text])))}`;
  });
}

export async function generalHelp(words: string[]): Promise<string> {
  const topic = words.find((word) => !word.startsWith('-'));
  if (topic !== undefined && under(topic).length === 0) throw unknownCommand([topic]);
  if (topic) return `USAGE\n  $ signalbox ${topic} COMMAND [--json] [--help]\n\n${await listOf(under(topic))}`;
  return [
    'Runs coding agents on tasks in git worktrees, checks their work, and lands only what passed.',
    'FIRST STEPS\n  $ signalbox init\n  $ signalbox run "Fix the failing date test" --delivery merge',
    ...(await groupedList()),
    'Every command takes --json, and --help for its flags and examples.',
  ].join('\n\n');
}

export function unknownCommand([first = '', second]: string[]): Refusal {
  if (under(first).length > 0) {
    const message = second ? `There is no command "${first} ${second}".` : `"${first}" needs a second word.`;
    return usageError(message, `Use one of: ${under(first).join(', ')}.`);
  }
  const meant = NAMES.filter((name) => name.endsWith(` ${first}`));
  if (meant.length > 0) return usageError(`There is no command "${first}".`, `Use one of: ${meant.join(', ')}.`);
  if (!first) return usageError('No command was given.');
  const guess = nearest(first, [...new Set(NAMES.map(firstWord))]);
  return usageError(
    `There is no command ${JSON.stringify(first)}.`,
    `${guess ? `Did you mean "${guess}"? ` : ''}See \`signalbox --help\`.`,
  );
}
