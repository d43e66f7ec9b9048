import { execFileSync, spawn, type ChildProcess } from 'node:child_process';
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { stringify } from 'yaml';
import { isAlive, type Identity } from '../../src/system/process-identity.js';

const PROJECT = fileURLToPath(new URL('../..', import.meta.url));
/** The built CLI. `SIGNALBOX_DIST` names another build's folder. */
export const CLI = resolve(PROJECT, process.env.SIGNALBOX_DIST ?? 'dist', 'signalbox.js');

const AGENT_CLIS = ['claude', 'codex', 'gemini', 'opencode'];
const SEARCHED = (process.env.PATH ?? '').split(delimiter).filter(Boolean);

export interface Result {
  code: number | null;
  stdout: string;
  stderr: string;
}

export interface RunOptions {
  cwd?: string;
  env?: Record<string, string>;
}

export interface SandboxOptions {
  /** Merged over `{coder: <the script>}`. Null writes no protocol. */
  protocol?: Record<string, unknown> | null;
  /** The coder, as a shell script. It runs in the worktree, with the prompt on stdin. */
  coder?: string;
  /** Committed on `main`. */
  files?: Record<string, string>;
  /** Another build's `signalbox.js`. */
  cli?: string;
}

/** Polls until `look` gives something, and gives that. */
export async function waitFor<T>(
  look: () => T | Promise<T>,
  what = String(look),
  timeoutMs = 30_000,
): Promise<NonNullable<T>> {
  for (const deadline = Date.now() + timeoutMs; Date.now() < deadline; await sleep(25)) {
    const found = await look();
    if (found) return found;
  }
  throw new Error(`Gave up waiting for ${what}`);
}

/** A real repository with a home of its own, in which no agent CLI and none of the user's settings can be found. */
export class Sandbox {
  readonly folder = realpathSync(mkdtempSync(join(tmpdir(), 'signalbox-')));
  readonly repo = join(this.folder, 'repo');
  readonly home = join(this.folder, 'home');
  readonly bin = join(this.folder, 'bin');
  /** A place outside the repository where scripts can leave marks. They know it as `$SCRATCH`. */
  readonly scratch = join(this.folder, 'scratch');
  readonly stateDir = join(this.repo, '.git', 'signalbox');
  readonly env: Record<string, string> = {
    PATH: [this.bin, ...SEARCHED.filter((folder) => !AGENT_CLIS.some((name) => existsSync(join(folder, name))))].join(
      delimiter,
    ),
    HOME: this.home,
    SIGNALBOX_HOME: join(this.home, '.signalbox'),
    SCRATCH: this.scratch,
    GIT_CONFIG_NOSYSTEM: '1',
    // So that the suites can be run on reftable and SHA-256 repositories.
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => name.startsWith('GIT_DEFAULT_'))),
  };
  readonly cli: string;
  private readonly children = new Set<ChildProcess>();

  constructor({ protocol = {}, coder = 'echo done > work.txt', files = {}, cli = CLI }: SandboxOptions = {}) {
    this.cli = cli;
    for (const folder of [this.repo, this.home, this.bin, this.scratch]) mkdirSync(folder);
    // These may share a folder with an agent CLI.
    for (const name of ['git', 'npm', 'sh']) {
      const program = SEARCHED.map((folder) => join(folder, name)).find((path) => existsSync(path));
      if (program) symlinkSync(program, join(this.bin, name));
    }
    symlinkSync(process.execPath, join(this.bin, 'node'));
    symlinkSync(cli, join(this.bin, 'signalbox'));
    writeFileSync(join(this.home, '.gitconfig'), '[user]\n  name = Test\n  email = test@example.com\n');
    this.git('init', '-q', '-b', 'main');
    this.setCoder(coder);
    if (protocol) this.setProtocol(protocol);
    this.commit({ 'README.md': '# Sandbox\n', ...files }, 'Start');
  }

  /** Puts a shell script on the PATH, and gives its path. */
  script(name: string, body: string): string {
    writeFileSync(join(this.bin, name), `#!/bin/sh\n${body}\n`, { mode: 0o755 });
    return join(this.bin, name);
  }

  setCoder(body: string): void {
    this.script('coder', `echo "$SIGNALBOX_TASK_ID" >> "$SCRATCH/launches"\n${body}`);
  }

  /** How often the coder was started. */
  get launches(): number {
    return (this.read(join(this.scratch, 'launches')) ?? '').split('\n').length - 1;
  }

  setProtocol(protocol: Record<string, unknown>): void {
    this.write(
      '.signalbox/protocol.yml',
      stringify({ coder: { agent: 'command', command: join(this.bin, 'coder') }, ...protocol }),
    );
  }

  /** Paths are relative to the repository. */
  write(path: string, content: string): void {
    mkdirSync(dirname(resolve(this.repo, path)), { recursive: true });
    writeFileSync(resolve(this.repo, path), content);
  }

  read(path: string): string | null {
    try {
      return readFileSync(resolve(this.repo, path), 'utf8');
    } catch {
      return null;
    }
  }

  git(...args: string[]): string {
    return execFileSync('git', args, { cwd: this.repo, env: this.env, encoding: 'utf8', stdio: 'pipe' }).trim();
  }

  commit(files: Record<string, string>, message = 'Change'): string {
    for (const [path, content] of Object.entries(files)) this.write(path, content);
    this.git('add', '-A');
    this.git('commit', '-q', '-m', message);
    return this.git('rev-parse', 'HEAD');
  }

  /** Starts the CLI. `output` fills as it runs. */
  start(
    args: string[],
    { cwd = this.repo, env }: RunOptions = {},
  ): { child: ChildProcess; output: Result; done: Promise<Result> } {
    const child = spawn(process.execPath, [this.cli, ...args], {
      cwd,
      env: { ...this.env, ...env },
      stdio: ['ignore', 'pipe', 'pipe'],
    });
    const output: Result = { code: null, stdout: '', stderr: '' };
    for (const stream of ['stdout', 'stderr'] as const)
      child[stream].setEncoding('utf8').on('data', (text) => (output[stream] += text));
    this.children.add(child);
    const done = new Promise<Result>((end, fail) =>
      child.on('error', fail).on('close', (code) => end({ ...output, code })),
    );
    return { child, output, done };
  }

  /** Runs the CLI as a person would. */
  text(args: string[], options?: RunOptions): Promise<Result> {
    return this.start(args, options).done;
  }

  /** Runs the CLI with `--json`. */
  async run(args: string[], options?: RunOptions): Promise<Result & { json: any }> {
    const result = await this.text(['--json', ...args], options);
    if (!result.stdout.startsWith('{'))
      throw new Error(`signalbox ${args.join(' ')} gave no JSON: ${JSON.stringify(result)}`);
    return { ...result, json: JSON.parse(result.stdout) };
  }

  /** The supervisor that runs now, if any. */
  get supervisor(): Identity | null {
    const identity = JSON.parse(this.read(join(this.stateDir, 'supervisor.json')) || 'null') as Identity | null;
    return identity && isAlive(identity) ? identity : null;
  }

  async killSupervisor(): Promise<void> {
    const { supervisor } = this;
    if (!supervisor) return;
    process.kill(supervisor.pid, 'SIGKILL');
    await waitFor(() => !isAlive(supervisor), 'the supervisor to end');
  }

  async cleanup(): Promise<void> {
    for (const child of this.children) child.kill('SIGKILL');
    // Coders outlive the supervisor, so it must stop them first.
    if (existsSync(this.stateDir)) {
      const { active = [] } = (await this.run(['status'])).json;
      await Promise.all(active.map(({ job_id }: { job_id: string }) => this.text(['job', 'cancel', job_id])));
    }
    // A supervisor that is still starting cannot be found yet, and may write into the folder as it is being removed.
    for (let tries = 5; existsSync(this.folder); tries--) {
      await this.killSupervisor();
      try {
        rmSync(this.folder, { recursive: true, force: true });
      } catch (error) {
        if (tries === 1) throw error;
        await sleep(200);
      }
    }
  }
}

/** Gives a maker of sandboxes that are cleaned up by the hook given, such as `afterEach`. */
export function sandboxes(after: (cleanup: () => Promise<void>) => void): (options?: SandboxOptions) => Sandbox {
  const made: Sandbox[] = [];
  after(async () => void (await Promise.all(made.splice(0).map((sandbox) => sandbox.cleanup()))));
  return (options) => {
    const sandbox = new Sandbox(options);
    made.push(sandbox);
    return sandbox;
  };
}
