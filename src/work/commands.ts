import { existsSync, mkdirSync, rmSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { runChild, type ChildExit, type Command } from '../system/children/child.js';
import { confine, confinementAvailable } from '../system/confine.js';
import { FaultError } from '../system/errors.js';
import type { Env } from '../system/home.js';
import { plain } from '../system/text.js';
import { accessOf, type CommandPlace } from './access.js';
import { ownBuildFolders } from './build-folders.js';
import type { Resources } from './resources.js';

export interface CommandResult extends ChildExit {
  /** Redacted. Of a long one, the start and the end. */
  output: string;
}

const MOST_OUTPUT_CHARS = 256 * 1024;
const MOST_RUNS = 3;

export function confinementOf({ setup }: Pick<Resources, 'setup'>): string | null {
  const { confinement } = setup.protocol;
  const available = confinement === 'off' ? null : confinementAvailable();
  if (available || confinement !== 'required') return available;
  throw new FaultError('no_confinement', 'The protocol requires confinement, and none works here. Install bubblewrap.');
}

/** With no `prepare` to install a Python project, its imports would find an editable install of the user's checkout. */
function pythonPath({ setup }: Resources, { path }: CommandPlace, env: Env): Env {
  const has = (name: string): boolean => existsSync(join(path, name));
  if (setup.protocol.prepare || !['pyproject.toml', 'setup.py'].some(has)) return {};
  return { PYTHONPATH: [has('src') ? join(path, 'src') : path, env.PYTHONPATH].filter(Boolean).join(delimiter) };
}

/** Builds the command for a coder, or for code that a coder wrote. It is confined where that is possible. */
export function untrustedCommand(resources: Resources, place: CommandPlace, argv: string[], env: Env): Command {
  const variables = {
    ...env,
    ...pythonPath(resources, place, env),
    ...ownBuildFolders(place, env),
    SIGNALBOX_PORT: String(place.port),
  };
  const command = { argv, cwd: place.path, env: variables };
  if (!confinementOf(resources)) return command;
  mkdirSync(place.scratch, { recursive: true });
  return {
    ...command,
    argv: confine(argv, accessOf(resources, place)),
  };
}

export const shell = (command: string): string[] => ['/bin/sh', '-c', command];

export interface CommandOptions {
  timeoutMs?: number;
  uninterruptible?: boolean;
  signal?: AbortSignal;
}

/** Runs a command as a detached child. One that vanishes without an exit status, as in a reboot, is run again. */
export async function runCommand(
  resources: Resources,
  name: string,
  command: () => Command,
  options: CommandOptions = {},
): Promise<CommandResult> {
  const dir = join(resources.dir, name);
  const {
    timeoutMs = resources.setup.protocol.limits.check_timeout,
    signal = resources.signal,
    uninterruptible,
  } = options;
  for (let run = 1; run <= MOST_RUNS; run++) {
    const redact = resources.redactor();
    let start = '';
    let end = '';
    const onOutput = (_: unknown, lines: string): void => {
      const text = `${redact(plain(lines))}\n`;
      const room = Math.max(0, MOST_OUTPUT_CHARS - start.length);
      start += text.slice(0, room);
      end = (end + text.slice(room)).slice(-MOST_OUTPUT_CHARS);
    };
    const exit = await runChild({ dir, command, timeoutMs, uninterruptible, wake: resources.wake, signal, onOutput });
    resources.signal.throwIfAborted();
    const gap = end.length === MOST_OUTPUT_CHARS ? '\n[output left out]\n' : '';
    if (exit.stopped !== 'lost') return { ...exit, output: start + gap + end };
    rmSync(dir, { recursive: true, force: true });
  }
  throw new FaultError(
    'command_lost',
    `A command vanished ${MOST_RUNS} times without a status. Is memory or disk space short?`,
  );
}

export function howItEnded({ code, stopped, durationMs }: ChildExit): string {
  return stopped ? `timed out after ${Math.round(durationMs / 1000)} s` : `exited with ${code}`;
}
