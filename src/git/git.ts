import { resolve } from 'node:path';
import { FaultError, messageOf } from '../system/errors.js';
import type { Env } from '../system/home.js';
import { shellQuote } from '../system/text.js';
import { Shell, type Output } from './shell.js';

export interface GitOptions {
  cwd: string;
  env: Env;
  input?: string;
  timeoutMs?: number;
}

export type GitResult = Output;

const TIMEOUT_MS = 10 * 60_000;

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

/** These differ from call to call; a shell is shared by all calls that agree on the rest. */
const PER_CALL = /^(GIT_\w+|LC_ALL)$/;
const NOT_STARTED = 127;

const nameOf = (args: string[]): string => `git ${args.find((arg) => /^[a-z][a-z-]*$/.test(arg))}`;

/** In a reftable repository, git does not name the lock that is in its way. */
const explained = (stderr: string): string =>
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
  // A shell's words cannot hold the NUL that separates paths.
  const prints = input?.split('\0').map((part) => `printf %s ${shellQuote(part)};`);
  const feed = prints ? `{ ${prints.join(" printf '\\0'; ")} } | ` : '';
  const git = [...variables, 'git', ...args.map(shellQuote)].join(' ');
  return `if cd ${shellQuote(resolve(cwd))}; then ${feed}${git}; else (exit ${NOT_STARTED}); fi`;
}

/** A task makes a dozen of these calls, and a library's overhead would double their cost. */
export async function spawnGit(args: string[], options: GitOptions): Promise<GitResult> {
  const { cwd, env, timeoutMs = TIMEOUT_MS } = options;
  const name = nameOf(args);
  const shell = Shell.with(Object.fromEntries(Object.entries(env).filter(([name]) => !PER_CALL.test(name))));
  let late = false;
  const timer = setTimeout(() => ((late = true), shell.end()), timeoutMs);
  try {
    const result = await shell.run(commandLine(args, options));
    if (result.code === NOT_STARTED) throw new Error(result.stderr.trim());
    return result;
  } catch (error) {
    shell.end();
    if (late) throw new FaultError('git_timeout', `${name} did not end within ${timeoutMs / 1000} s.`);
    if (error instanceof RangeError) {
      const remedy = 'Keep large files out of the change, or ignore them.';
      throw new FaultError('change_too_large', `${name} gave more than 256 MB. ${remedy}`);
    }
    throw new FaultError('git_failed', `${name} could not be run in ${cwd}: ${messageOf(error)}`);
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
      throw new FaultError('git_failed', `${nameOf(args)} failed: ${explained(stderr) || `exit ${code}`}`);
    return stdout.replace(/\n$/, '');
  }

  /** For commands run with `-z`. */
  async list(args: string[]): Promise<string[]> {
    return (await this.run(args)).split('\0').filter(Boolean);
  }
}
