import { spawn } from 'node:child_process';
import { existsSync, mkdirSync, statSync, watch, writeFileSync, type FSWatcher } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { FaultError } from '../errors.js';
import { listFolder, readText } from '../files.js';
import type { Env } from '../home.js';
import { isAlive } from '../process-identity.js';
import { endChild, groupLives, readClaim } from './group.js';
import { OutputFile } from './output.js';
import { WRAPPER } from './wrapper.js';

export type Stream = 'stdout' | 'stderr';

export interface Command {
  argv: string[];
  cwd: string;
  env: Env;
  input?: string;
}

export interface ChildSpec {
  /** The child's folder, which identifies it: at most one child is ever launched for a folder. */
  dir: string;
  /** Not called when the child already runs or has ended. */
  command: () => Command;
  timeoutMs: number;
  silenceMs?: number;
  /** Keeps stderr apart from stdout. */
  twoStreams?: boolean;
  /**
   * For a command that must not be killed half-way, such as a merge into the user's checkout.
   * It is waited for even if its wrapper dies.
   */
  uninterruptible?: boolean;
  /** How the child starts a new supervisor, if its own has died by the time it ends. */
  wake: { program: string; commonDir: string } | null;
  signal: AbortSignal;
  onOutput: (stream: Stream, lines: string) => void;
  /** Asked every few seconds, and every second after fresh output; a reason stops the child. */
  stopReason?: (silentMs: number) => string | null;
}

export interface ChildExit {
  /** 128 plus the number for a signal. Null when it was stopped or lost. */
  code: number | null;
  /** `deadline`, `silence`, `cancelled`, `lost` (it vanished without a status), or the caller's own reason. */
  stopped: string | null;
  durationMs: number;
}

const LOOK_MS = 1000;
const RARE_LOOK_MS = 5000;
const FIRST_LOOK_MS = 100;
/** The wrapper enforces the deadline too, this much later, in case the supervisor has died. */
const WRAPPER_SLACK_S = 5;

/** Children that this process has followed to their end. */
const ended = new Set<string>();

export const wasLaunched = (dir: string): boolean => existsSync(join(dir, 'claim'));
const modified = (path: string): number => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

function launch(spec: ChildSpec, onEnd: (error?: Error) => void): void {
  const { argv, cwd, env, input = '' } = spec.command();
  const { dir, wake } = spec;
  mkdirSync(dir, { recursive: true, mode: 0o700 });
  // Written only if it differs, since a wrapper that a dead supervisor started may be reading it.
  if ((readText(join(dir, 'stdin')) ?? '') !== input) writeFileSync(join(dir, 'stdin'), input);
  // Such a child gets no timer in its wrapper: it counts as running while anything in its
  // group does, and the timer would.
  const seconds = spec.uninterruptible ? '' : String(Math.ceil(spec.timeoutMs / 1000) + WRAPPER_SLACK_S);
  const settings = [
    dir,
    seconds,
    process.execPath,
    wake?.program ?? '',
    wake?.commonDir ?? '',
    spec.twoStreams ? 'stderr' : 'stdout',
  ];
  spawn('/bin/sh', ['-c', WRAPPER, 'signalbox-child', ...settings, ...argv], {
    cwd,
    env: { ...env, PWD: cwd, SIGNALBOX_CHILD: dir, SIGNALBOX_PARENT: String(process.pid) },
    detached: true,
    stdio: 'ignore',
  })
    .on('exit', () => onEnd())
    .on('error', onEnd);
}

/** Starts a detached child, or re-attaches to the one under this key, and follows it to its end. */
export async function runChild(spec: ChildSpec): Promise<ChildExit> {
  const { dir, signal } = spec;
  const file = (name: string): string => join(dir, name);
  const streams: Stream[] = spec.twoStreams ? ['stdout', 'stderr'] : ['stdout'];
  const outputs = streams.map((stream) => ({ stream, file: new OutputFile(file(stream)) }));
  const drain = (final: boolean): void => {
    for (const output of outputs) {
      const lines = output.file.next(final);
      if (lines !== null) spec.onOutput(output.stream, lines);
    }
  };

  signal.throwIfAborted();
  ended.delete(dir);
  const own = { running: !wasLaunched(dir), error: undefined as Error | undefined };
  let wakeUp = (): void => undefined;
  const poke = (): void => wakeUp();
  if (own.running) launch(spec, (error) => (Object.assign(own, { running: false, error }), poke()));

  const since = Date.now();
  let watcher: FSWatcher | undefined;
  let lastLook = 0;
  const pause = async (ms: number): Promise<void> => {
    let timer: NodeJS.Timeout | undefined;
    await new Promise<void>((resolve) => (timer = setTimeout((wakeUp = resolve), ms)));
    clearTimeout(timer);
    // A child that prints without a break wakes us all the time, so wait a little and read more at once.
    if (Date.now() - lastLook < 50 && !existsSync(file('exit'))) await sleep(20);
  };
  const startedAt = (): number => modified(file('claim')) || since;
  const silentMs = (): number => Date.now() - Math.max(startedAt(), ...streams.map((stream) => modified(file(stream))));
  const stopReason = (): string | null => {
    if (signal.aborted) return 'cancelled';
    if (Date.now() - startedAt() >= spec.timeoutMs) return 'deadline';
    const silent = silentMs();
    return silent >= (spec.silenceMs ?? Infinity) ? 'silence' : (spec.stopReason?.(silent) ?? null);
  };
  const lives = (): boolean => {
    if (own.running) return true;
    const wrapper = readClaim(dir);
    // The wrapper creates its claim file and then fills it, so a new, incomplete one means that it is starting.
    if (!wrapper) return Date.now() - modified(file('claim')) < LOOK_MS;
    return isAlive(wrapper) || (spec.uninterruptible === true && groupLives(wrapper));
  };

  signal.addEventListener('abort', poke);
  try {
    if (own.running) await pause(FIRST_LOOK_MS);
    while (!readText(file('exit')) && lives()) {
      watcher ??= watch(dir, poke).on('error', poke);
      lastLook = Date.now();
      drain(false);
      const reason = readClaim(dir) && (readText(file('stopped'))?.trim() || stopReason());
      if (reason) {
        writeFileSync(file('stopped'), reason);
        break;
      }
      // Output or an exit wakes us anyway, so a quiet child that we launched ourselves is polled less and less often.
      const calmMs = own.running ? Math.min(RARE_LOOK_MS, silentMs() / 2) : 0;
      const leftMs = Math.min(startedAt() + spec.timeoutMs - Date.now(), (spec.silenceMs ?? Infinity) - silentMs());
      await pause(Math.min(Math.max(LOOK_MS, calmMs), Math.max(10, leftMs)));
    }
  } finally {
    watcher?.close();
    signal.removeEventListener('abort', poke);
    await endChild(dir);
    ended.add(dir);
  }
  if (own.error) throw new FaultError('spawn_failed', `A command could not be started: ${own.error.message}`);
  drain(true);

  const status = readText(file('exit'))?.trim();
  const stopped = readText(file('stopped'))?.trim() || (status ? null : 'lost');
  const durationMs = Math.max(0, Math.round((modified(file('exit')) || Date.now()) - startedAt()));
  return { code: stopped ? null : Number(status), stopped, durationMs };
}

/** Ends every child under a folder, then starts deleting the folder. Callers need not wait for `removed`. */
export async function clearChildren(folder: string): Promise<{ removed: Promise<void> }> {
  const children = listFolder(folder).map((name) => join(folder, name));
  await Promise.all(children.filter((dir) => !ended.delete(dir)).map(endChild));
  return { removed: rm(folder, { recursive: true, force: true, maxRetries: 3 }) };
}
