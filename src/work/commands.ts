import { mkdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { stateDirOf } from '../git/repository.js';
import { linkedWorktrees } from '../git/worktrees.js';
import { runChild, type ChildExit, type Command } from '../system/children/child.js';
import { confine, confinementAvailable } from '../system/confine.js';
import { FaultError } from '../system/errors.js';
import type { Env } from '../system/home.js';
import { isInside } from '../system/real-path.js';
import { socketFolder } from '../system/socket-folder.js';
import { plain } from '../system/text.js';
import type { Scope } from './scope.js';

/** Where a command runs. */
export interface Place {
  path: string;
  gitDir: string;
  scratch: string;
  port: number;
}

export interface CommandResult extends ChildExit {
  /** Redacted. Of a long one, the start and the end. */
  output: string;
}

const MOST_OUTPUT_CHARS = 256 * 1024;
const MOST_RUNS = 3;

export function confinementOf({ setup }: Pick<Scope, 'setup'>): string | null {
  const { confinement } = setup.protocol;
  const available = confinement === 'off' ? null : confinementAvailable();
  if (available || confinement !== 'required') return available;
  throw new FaultError('no_confinement', 'The protocol requires confinement, and none works here. Install bubblewrap.');
}

/** A command line that runs a coder or a coder's code. */
export function untrusted(scope: Scope, place: Place, argv: string[], env: Env): Command {
  const command = { argv, cwd: place.path, env: { ...env, SIGNALBOX_PORT: String(place.port) } };
  if (!confinementOf(scope)) return command;
  const { commonDir } = scope.repository;
  const { root, home } = scope.setup;
  const mainCheckout = commonDir.endsWith('/.git') ? [dirname(commonDir)] : [];
  const checkouts = [root, ...mainCheckout, ...linkedWorktrees(commonDir).filter((path) => !isInside(home, path))];
  // These tell git where the repository is, and the engine's own git reads them too.
  const pointers = ['commondir', 'gitdir'].map((name) => join(place.gitDir, name));
  mkdirSync(place.scratch, { recursive: true });
  return {
    ...command,
    argv: confine(argv, {
      readOnly: [...checkouts.filter((path) => path !== place.path), commonDir, join(place.path, '.git'), ...pointers],
      hidden: [stateDirOf(commonDir), home, socketFolder()],
      writable: [place.path, place.gitDir, place.scratch, join(commonDir, 'objects'), join(commonDir, 'lfs')],
    }),
  };
}

export const shell = (command: string): string[] => ['/bin/sh', '-c', command];

interface CommandOptions {
  timeoutMs?: number;
  delicate?: boolean;
  signal?: AbortSignal;
}

/** Runs a command as a detached child. One that vanishes, as in a reboot, has said nothing and is run again. */
export async function runCommand(
  scope: Scope,
  name: string,
  command: () => Command,
  options: CommandOptions = {},
): Promise<CommandResult> {
  const dir = join(scope.dir, name);
  const { timeoutMs = scope.setup.protocol.limits.check_timeout, signal = scope.signal, delicate } = options;
  for (let run = 1; run <= MOST_RUNS; run++) {
    const redact = scope.redactor();
    let start = '';
    let end = '';
    const onOutput = (_: unknown, lines: string): void => {
      const text = `${redact(plain(lines))}\n`;
      const room = Math.max(0, MOST_OUTPUT_CHARS - start.length);
      start += text.slice(0, room);
      end = (end + text.slice(room)).slice(-MOST_OUTPUT_CHARS);
    };
    const exit = await runChild({ dir, command, timeoutMs, delicate, wake: scope.wake, signal, onOutput });
    scope.signal.throwIfAborted();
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
