import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import type { Socket } from 'node:net';
import type { Readable } from 'node:stream';
import type { Env } from '../system/home.js';
import { signal } from '../system/process-identity.js';
import { MOST_OUTPUT_BYTES } from './limits.js';

const IDLE_MS = 2000;
const STATUS_WIDTH = 3;

export interface Output {
  code: number;
  stdout: string;
  stderr: string;
}

/** Reads up to a mark, and gives the text before it and the status that follows it. */
function readUntil(stream: Readable, mark: string): Promise<{ text: string; code: number }> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let bytes = 0;
    let end = '';
    const onData = (chunk: Buffer): void => {
      if ((bytes += chunk.length) > MOST_OUTPUT_BYTES) return reject(new RangeError('too much output'));
      chunks.push(chunk);
      const width = mark.length + STATUS_WIDTH;
      end = (end + chunk.subarray(-width).toString('latin1')).slice(-width);
      if (end.length < width || !end.startsWith(mark)) return;
      stream.off('data', onData);
      resolve({ text: Buffer.concat(chunks, bytes - width).toString(), code: Number(end.slice(mark.length)) });
    };
    stream.on('data', onData);
  });
}

/**
 * A waiting `sh` that runs one command line after another. Node blocks for about 2 ms to start a process,
 * which is longer than most git calls take; a shell does it in a fraction of that, while Node carries on.
 */
export class Shell {
  private static readonly idle = new Map<string, Shell[]>();
  private readonly process: ChildProcessWithoutNullStreams;
  private idleTimer?: NodeJS.Timeout;
  private fail: (error: Error) => void = () => undefined;

  /** An idle shell with this environment, else a new one. */
  static with(env: Env): Shell {
    const key = JSON.stringify(env);
    return Shell.idle.get(key)?.pop() ?? new Shell(key, env);
  }

  private constructor(
    private readonly key: string,
    env: Env,
  ) {
    // Detached, it has no terminal on which git could prompt. If this process dies, the shell's input ends and it exits.
    this.process = spawn('/bin/sh', ['-s'], { cwd: '/', env, detached: true });
    this.process
      .on('error', (error) => this.fail(error))
      .on('exit', () => this.end())
      .unref();
    this.process.stdin?.on('error', () => undefined);
    for (const stream of this.process.stdio ?? []) (stream as Socket | null)?.unref();
  }

  async run(line: string): Promise<Output> {
    clearTimeout(this.idleTimer);
    const { stdin, stdout, stderr } = this.process;
    const mark = randomUUID();
    const [out, errors] = await new Promise<Awaited<ReturnType<typeof readUntil>>[]>((resolve, reject) => {
      this.fail = reject;
      Promise.all([readUntil(stdout, mark), readUntil(stderr, mark)]).then(resolve, reject);
      // If this process dies half-way through the write, the brace is never closed, and the shell runs none of the line.
      const report = `printf '${mark}%${STATUS_WIDTH}d' $?`;
      stdin.write(`{ ${line}; } </dev/null; ${report}; ${report} >&2; cd /\n`);
    });
    Shell.idle.set(this.key, [...(Shell.idle.get(this.key) ?? []), this]);
    this.idleTimer = setTimeout(() => this.end(), IDLE_MS).unref();
    return { code: out?.code ?? 0, stdout: out?.text ?? '', stderr: errors?.text ?? '' };
  }

  /** Ends the shell and all that it started. */
  end(): void {
    clearTimeout(this.idleTimer);
    const others = Shell.idle.get(this.key)?.filter((shell) => shell !== this) ?? [];
    if (others.length > 0) Shell.idle.set(this.key, others);
    else Shell.idle.delete(this.key);
    const { pid, exitCode, signalCode } = this.process;
    if (pid && exitCode === null && signalCode === null) signal(-pid, 'SIGKILL');
    this.fail(new Error('its shell was ended'));
  }
}
