import type { Readable } from 'node:stream';
import { NON_INTERACTIVE } from '../system/environment.js';
import { ENGINE_SETTINGS, Git, type GitOptions, type GitResult } from './git.js';
import { MOST_OUTPUT_BYTES, notRun, TIMEOUT_MS, timedOut, tooLarge } from './limits.js';

/**
 * git through simple-git, for reads that no task waits for, such as a diff that someone asks to see. It has the deadline,
 * the size limit and the errors of `Git`. It takes no input, and at a deadline ends only git, not what git started.
 */
export class GitReader extends Git {
  override async attempt(
    args: string[],
    { timeoutMs = TIMEOUT_MS }: Pick<GitOptions, 'timeoutMs'> = {},
  ): Promise<GitResult> {
    const { simpleGit } = await import('simple-git');
    const variables = Object.entries({ ...this.env, ...NON_INTERACTIVE }).filter(([, value]) => value !== undefined);
    const stop = new AbortController();
    const timer = setTimeout(() => stop.abort(timedOut(args, timeoutMs)), timeoutMs);
    let ending = { code: 0, stderr: '' };

    const watch = (stream: Readable): void => {
      let bytes = 0;
      stream.on('data', (chunk: Buffer) => (bytes += chunk.length) > MOST_OUTPUT_BYTES && stop.abort(tooLarge(args)));
      // simple-git waits 50 ms more for a git that has printed nothing. An empty chunk counts as output.
      stream.on('end', () => stream.emit('data', Buffer.alloc(0)));
      // A helper that git started may hold the pipe open after git has ended.
      stop.signal.addEventListener('abort', () => stream.destroy());
    };

    try {
      const stdout = await simpleGit({
        baseDir: this.cwd,
        abort: stop.signal,
        // By default, a timer that starts at git's exit keeps the command alive for 50 ms, and may cut the output short.
        completion: { onClose: true, onExit: false },
        // The environment and the settings are the user's own and ours, so simple-git need not guard against them.
        allowEnvironment: variables.map(([name]) => name),
        allowConfig: ['*'],
        unsafe: { allowUnsafeConfigEnvCount: true, allowAbbreviatedOptions: true },
        // By default, a failure that prints nothing counts as success. Here the caller gets the exit code.
        errors: (error, { exitCode, stdErr }) => {
          ending = { code: exitCode ?? 1, stderr: Buffer.concat(stdErr).toString() };
          // A negative code is Node's, for a git that could not be started.
          return stop.signal.aborted || exitCode < 0 ? (error ?? Buffer.concat(stdErr)) : undefined;
        },
      })
        .env(Object.fromEntries(variables))
        .outputHandler((_, ...[stdout, stderr]) => [stdout, stderr].forEach((stream) => watch(stream as Readable)))
        .raw([...ENGINE_SETTINGS, ...args]);
      return { ...ending, stdout };
    } catch (error) {
      throw stop.signal.aborted ? stop.signal.reason : notRun(args, this.cwd, error);
    } finally {
      clearTimeout(timer);
    }
  }
}
