import { resolve } from 'node:path';
import { FaultError } from '../system/errors.js';
import type { Env } from '../system/home.js';
import { shellQuote } from '../system/text.js';
import { nameOf, notRun, TIMEOUT_MS, timedOut, tooLarge } from './limits.js';
import { Shell, type Output } from './shell.js';

export interface GitOptions {
  cwd: string;
  env: Env;
  input?: string;
  timeoutMs?: number;
}

export type GitResult = Output;

/** The engine's own git runs no hooks, starts nothing in the background and syncs what it writes. */
export const ENGINE_SETTINGS = [
  'core.hooksPath=/dev/null',
  'core.fsmonitor=false',
  'core.fsync=committed,reference',
  'gc.auto=0',
  'maintenance.auto=false',
  'submodule.recurse=false',
  'core.sparseCheckout=false',
  'core.ignoreStat=false',
  'core.splitIndex=false',
  'core.safecrlf=false',
  'core.filesRefLockTimeout=5000',
  'core.packedRefsTimeout=5000',
  'reftable.lockTimeout=5000',
].flatMap((setting) => ['-c', setting]);

/** These variables go on each command line, so that calls which differ only in them can use the same shell. */
const PER_CALL = /^(GIT_\w+|LC_ALL)$/;
const NOT_STARTED = 127;

/** In a reftable repository, git's error does not name the lock file that blocks it, so this adds the name. */
const withLockNamed = (stderr: string): string =>
  stderr
    .trim()
    .replace(
      /cannot lock references/,
      '$&. If no git is running, remove reftable/tables.list.lock from the git folder',
    );

function commandLine(args: string[], { cwd, env, input }: GitOptions): string {
  const variables = Object.entries(env).flatMap(([name, value]) =>
    PER_CALL.test(name) && value !== undefined ? `${name}=${shellQuote(value)}` : [],
  );
  // Input may be paths separated by NUL, which a shell's argument cannot hold. So each NUL is printed by itself.
  const prints = input?.split('\0').map((part) => `printf %s ${shellQuote(part)};`);
  const feed = prints ? `{ ${prints.join(" printf '\\0'; ")} } | ` : '';
  const git = [...variables, 'git', ...args.map(shellQuote)].join(' ');
  return `if cd ${shellQuote(resolve(cwd))}; then ${feed}${git}; else (exit ${NOT_STARTED}); fi`;
}

/** Runs git in a waiting shell. At the deadline it ends git and all that git started. */
export async function spawnGit(args: string[], options: GitOptions): Promise<GitResult> {
  const { cwd, env, timeoutMs = TIMEOUT_MS } = options;
  const shell = Shell.with(Object.fromEntries(Object.entries(env).filter(([name]) => !PER_CALL.test(name))));
  let late = false;
  const timer = setTimeout(() => ((late = true), shell.end()), timeoutMs);
  try {
    const result = await shell.run(commandLine(args, options));
    if (result.code === NOT_STARTED) throw new Error(result.stderr.trim());
    return result;
  } catch (error) {
    shell.end();
    if (late) throw timedOut(args, timeoutMs);
    throw error instanceof RangeError ? tooLarge(args) : notRun(args, cwd, error);
  } finally {
    clearTimeout(timer);
  }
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
    if (code !== 0)
      throw new FaultError('git_failed', `${nameOf(args)} failed: ${withLockNamed(stderr) || `exit ${code}`}`);
    return stdout.replace(/\n$/, '');
  }

  /** For commands run with `-z`. */
  async list(args: string[]): Promise<string[]> {
    return (await this.run(args)).split('\0').filter(Boolean);
  }
}
