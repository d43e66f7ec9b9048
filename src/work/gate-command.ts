import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Command } from '../system/children/child.js';
import { digest } from '../system/digest.js';
import type { Env } from '../system/home.js';
import { retryWithPermissions } from '../system/permissions.js';
import type { CommandPlace } from './access.js';
import { runCommand, untrustedCommand, type CommandOptions, type CommandResult } from './commands.js';
import type { Resources } from './resources.js';

/**
 * Runs a command of a check or a hook, with temporary files of its own. Else two tests that use one fixed path there
 * could pass on each other's output.
 */
export async function runGateCommand(
  resources: Resources,
  place: CommandPlace,
  name: string,
  argv: string[],
  { env: extra, ...options }: CommandOptions & { env?: Env } = {},
): Promise<CommandResult> {
  const shared = resources.git.env.TMPDIR || '/tmp';
  // The name is short because a socket's path must be, and fixed so that a restarted supervisor removes the folder too.
  const own = join(shared, `sb-${digest([resources.dir, name]).slice(0, 10)}`);
  const remove = (): Promise<void> => retryWithPermissions([own], () => rmSync(own, { recursive: true, force: true }));
  const command = (): Command => {
    mkdirSync(own, { recursive: true, mode: 0o700 });
    return untrustedCommand(resources, place, argv, { ...resources.env(), ...extra, TMPDIR: own, TMP: own, TEMP: own });
  };
  return runCommand(resources, name, command, options).finally(remove);
}
