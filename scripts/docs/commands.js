import { load } from '../load.js';
import { code, fenced, table } from './markdown.js';

const spelling = ({ name, type, options, helpValue }) => {
  if (!type || type === 'boolean') return `--${name}`;
  return `--${name} ${options?.join('|') ?? helpValue ?? 'VALUE'}`;
};

const meaning = ({ description, default: value }) =>
  [description, ['string', 'number'].includes(typeof value) && `Default: ${code(String(value))}.`]
    .filter(Boolean)
    .join(' ');

function section({ name, summary, description, examples, args, flags }) {
  const rows = [
    ...args.map((arg) => {
      const word = arg.options?.join('|') ?? arg.name.toUpperCase();
      return [code(arg.required ? word : `[${word}]`), meaning(arg)];
    }),
    ...flags.filter((flag) => flag.name !== 'json').map((flag) => [code(spelling(flag)), meaning(flag)]),
  ];
  return [
    `## ${name}`,
    [summary, description].filter(Boolean).join(' '),
    ...(rows.length > 0 ? [table(['Argument', 'Meaning'], rows)] : []),
    fenced('sh', examples.join('\n')),
  ];
}

export async function commandsPage() {
  const { COMMANDS } = await load('src/commands/registry.ts');
  const { describeCommands } = await load('src/commands/cli/manual.ts');
  return [
    '# Commands',
    'Every command works from any folder of the repository, and takes `--help` and `--json`. Where an id is asked for, ' +
      'a unique prefix will do. [Outcomes](outcomes.md) gives the exit codes and the JSON.',
    ...(await describeCommands(COMMANDS)).flatMap(section),
  ].join('\n\n');
}
