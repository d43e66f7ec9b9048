import { string as stringArg } from '@oclif/core/args';
import { Command } from '@oclif/core/command';
import { boolean } from '@oclif/core/flags';
import type { Arg, Config } from '@oclif/core/interfaces';
import { openContext, type Context } from '../../operations/context.js';
import { commandLineUser } from '../../submission/sender.js';
import { Refusal } from '../../system/errors.js';

/** What a command gives back: a view for `--json`, and the same in words. */
export interface Answer {
  view: object;
  text: () => string;
  exitCode?: number;
}

export const usageError = (message: string, hint = ''): Refusal => new Refusal('usage', message, hint);

// Left to itself, oclif takes a missing argument from standard input.
export const requiredArg = (description: string): Arg<string> =>
  stringArg({ description, required: true, ignoreStdin: true });
export const optionalArg = (description: string): Arg<string | undefined> =>
  stringArg({ description, ignoreStdin: true });

/** Stands in for oclif's config. Signalbox has no plugins or hooks, and looking for them would double the start-up time. */
const BARE_CONFIG = {
  bin: 'signalbox',
  runHook: () => Promise.resolve({ successes: [], failures: [] }),
} as unknown as Config;

export abstract class SignalboxCommand extends Command {
  static override baseFlags = { json: boolean({ description: 'Print one JSON object.' }) };

  /** Null until the command has asked for its context. */
  opened: Context | null = null;

  /** The exit code for a refusal other than a usage error. */
  refusalExit?: (code: string) => number;

  /** `commands` is all of them, for a command that describes the others. */
  constructor(
    argv: string[],
    protected readonly commands: CommandLoaders,
  ) {
    super(argv, BARE_CONFIG as Command['config']);
  }

  protected get context(): Context {
    return (this.opened ??= openContext(process.cwd(), commandLineUser(process.env)));
  }

  /** Null when the command has written all that it has to say, as a server does. */
  abstract override run(): Promise<Answer | null>;
}

export type CommandClass = (new (argv: string[], commands: CommandLoaders) => SignalboxCommand) &
  Pick<typeof Command, 'summary' | 'description' | 'examples' | 'args' | 'flags' | 'baseFlags'>;

export type CommandLoaders = Record<string, () => Promise<{ default: CommandClass }>>;
