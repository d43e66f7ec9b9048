import { spawn } from 'node:child_process';
import { FaultError } from '../system/errors.js';
import type { Env } from '../system/home.js';
import { signal } from '../system/process-identity.js';

export interface GitOptions {
  cwd: string;
  env: Env;
  input?: string;
  timeoutMs?: number;
}

export interface GitResult {
  code: number;
  stdout: string;
  stderr: string;
}

const TIMEOUT_MS = 10 * 60_000;
const MOST_OUTPUT_BYTES = 256 * 1024 * 1024;

/** The engine's own git runs no hooks, starts nothing in the background and syncs what it writes. */
export const ENGINE_SETTINGS = [
  'core.hooksPath=/dev/null',
  'core.fsmonitor=false',
  'core.fsync=committed,reference',
  'gc.auto=0',
  'maintenance.auto=false',
  'submodule.recurse=false',
  'core.sparseCheckout=false',
  'core.filesRefLockTimeout=5000',
  'core.packedRefsTimeout=5000',
].flatMap((setting) => ['-c', setting]);

/** A task makes a dozen of these calls, and a library's overhead would double their cost. */
export function spawnGit(args: string[], { cwd, env, input, timeoutMs = TIMEOUT_MS }: GitOptions): Promise<GitResult> {
  return new Promise((resolve, reject) => {
    // With no terminal, nothing that git starts can wait on a prompt.
    const child = spawn('git', args, {
      cwd,
      env,
      detached: true,
      stdio: [input === undefined ? 'ignore' : 'pipe', 'pipe', 'pipe'],
    });
    const giveUp = (reason: string, hint: string): void => {
      if (child.pid) signal(-child.pid, 'SIGKILL');
      reject(new FaultError(reason, hint));
    };
    const name = `git ${args.filter((arg) => !ENGINE_SETTINGS.includes(arg))[0]}`;
    const timer = setTimeout(
      () => giveUp('git_timeout', `${name} did not end within ${timeoutMs / 1000} s.`),
      timeoutMs,
    );
    const stdout: Buffer[] = [];
    const stderr: Buffer[] = [];
    let bytes = 0;
    const collect = (into: Buffer[]) => (chunk: Buffer) => {
      bytes += chunk.length;
      if (bytes <= MOST_OUTPUT_BYTES) into.push(chunk);
      else
        giveUp(
          'change_too_large',
          `${name} gave more than 256 MB. Keep large files out of the change, or ignore them.`,
        );
    };
    child.stdout?.on('data', collect(stdout));
    child.stderr?.on('data', collect(stderr));
    child.stdin?.on('error', () => undefined).end(input);
    child.on('error', (error) => giveUp('git_failed', `${name} could not be started in ${cwd}: ${error.message}`));
    child.on('close', (code) => {
      clearTimeout(timer);
      resolve({
        code: code ?? 128,
        stdout: Buffer.concat(stdout).toString(),
        stderr: Buffer.concat(stderr).toString(),
      });
    });
  });
}

/** git in one repository or worktree, with one job's environment. */
export class Git {
  constructor(
    readonly cwd: string,
    readonly env: Env,
  ) {}

  /** The same environment in a checkout. */
  in(cwd: string, env: Env = {}): Git {
    return new Git(cwd, { ...this.env, GIT_DIR: undefined, GIT_WORK_TREE: undefined, ...env });
  }

  with(env: Env): Git {
    return new Git(this.cwd, { ...this.env, ...env });
  }

  attempt(args: string[], options: Pick<GitOptions, 'input' | 'timeoutMs'> = {}): Promise<GitResult> {
    return spawnGit([...ENGINE_SETTINGS, ...args], { cwd: this.cwd, env: this.env, ...options });
  }

  /** The output, less its last newline. A failure is an `environment_error` with git's own words. */
  async run(args: string[], options: Pick<GitOptions, 'input' | 'timeoutMs'> = {}): Promise<string> {
    const { code, stdout, stderr } = await this.attempt(args, options);
    if (code !== 0) throw new FaultError('git_failed', `git ${args[0]} failed: ${stderr.trim() || `exit ${code}`}`);
    return stdout.replace(/\n$/, '');
  }

  /** For commands run with `-z`. */
  async list(args: string[]): Promise<string[]> {
    return (await this.run(args)).split('\0').filter(Boolean);
  }
}
