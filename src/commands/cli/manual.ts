import type { CommandLoaders } from './command.js';

export interface Parameter {
  name: string;
  description?: string;
  required?: boolean;
  /** Its only values. */
  options?: readonly string[];
  /** Flags alone have one; `boolean` takes no value. */
  type?: string;
  helpValue?: string | string[];
  default?: unknown;
}

/** All that a command says of itself. The help, the completions and the reference page are made from this. */
export interface CommandEntry {
  name: string;
  summary: string;
  description: string | undefined;
  examples: string[];
  args: Parameter[];
  flags: Parameter[];
}

const listed = (parts: object = {}): Parameter[] =>
  Object.entries(parts).map(([name, part]) => ({ ...(part as Parameter), name }));

export async function describeCommands(
  commands: CommandLoaders,
  names = Object.keys(commands),
): Promise<CommandEntry[]> {
  const wanted = Object.entries(commands).filter(([name]) => names.includes(name));
  return Promise.all(
    wanted.map(async ([name, load]) => {
      const { summary = '', description, examples, args, flags, baseFlags } = (await load()).default;
      const parts = { args: listed(args), flags: listed({ ...flags, ...baseFlags }) };
      return { name, summary, description, examples: examples as string[], ...parts };
    }),
  );
}
