import { execFileSync, spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { endChild } from '../../src/system/children/group.js';
import { CLI, Sandbox, waitFor, type SandboxOptions } from '../support/sandbox.js';
import { installSdk } from './server.js';

export const PATIENCE_MS = 120_000;
export const until = <T>(look: () => T | Promise<T>) => waitFor(look, String(look), PATIENCE_MS);

/** A machine with a home and a clone of its own. Its commands know its name as `$MACHINE`. */
export class Machine {
  readonly clone: string;
  readonly env: Record<string, string>;
  child!: ChildProcess;
  output = '';

  constructor(
    fleet: Fleet,
    readonly name: string,
  ) {
    const home = join(fleet.folder, name);
    this.clone = join(home, 'clone');
    this.env = { ...fleet.env, HOME: home, SIGNALBOX_HOME: join(home, '.signalbox'), MACHINE: name };
    installSdk(this.env.SIGNALBOX_HOME);
    fleet.git('clone', '-q', '-b', 'main', fleet.remote, this.clone);
  }

  write(path: string, content: string): void {
    writeFileSync(join(this.clone, path), content, { mode: 0o755 });
  }

  async join(args: string[] = [], env = {}, cli = CLI): Promise<this> {
    this.output = '';
    this.child = spawn(process.execPath, [cli, 'worker', '--name', this.name, ...args], {
      cwd: this.clone,
      env: { ...this.env, ...env },
    });
    for (const stream of [this.child.stdout, this.child.stderr]) stream?.on('data', (text) => (this.output += text));
    let ended = false;
    this.child.on('close', () => (ended = true));
    await until(() => this.output.includes(' joined ') || ended);
    if (ended) throw new Error(this.output);
    return this;
  }

  /** Gives the worker's exit code. */
  async stop(signal: NodeJS.Signals = 'SIGKILL'): Promise<number | null> {
    if (this.child?.kill(signal)) await once(this.child, 'exit');
    return this.child?.exitCode;
  }

  async remove(): Promise<void> {
    await this.stop();
    const steps = join(this.clone, '.git/signalbox/worker/run');
    for (const step of existsSync(steps) ? readdirSync(steps) : [])
      for (const child of readdirSync(join(steps, step))) await endChild(join(steps, step, child));
  }
}

let fleets = 0;

/** A repository whose protocol names a fleet, with a bare remote and a task queue of its own. */
export class Fleet extends Sandbox {
  readonly remote = join(this.folder, 'remote.git');
  private readonly machines: Machine[] = [];
  private readonly settings: object;

  constructor(address: string, options: SandboxOptions = {}) {
    super(options);
    this.settings = { address, task_queue: `queue-${fleets++}` };
    this.env.MACHINE = 'supervisor';
    mkdirSync(this.remote);
    execFileSync('git', ['init', '-q', '--bare', this.remote], { env: this.env });
    installSdk(this.env.SIGNALBOX_HOME);
    this.configure(options.protocol ?? {});
    this.git('commit', '-q', '--all', '--allow-empty', '-m', 'Name the fleet');
    this.git('remote', 'add', 'origin', this.remote);
    this.git('push', '-q', 'origin', 'main');
  }

  configure(protocol: Record<string, any>): void {
    this.setProtocol({ delivery: 'merge', test: 'true', ...protocol, fleet: { ...this.settings, ...protocol.fleet } });
  }

  machine(name: string): Machine {
    this.machines.push(new Machine(this, name));
    return this.machines.at(-1)!;
  }

  remoteRefs(prefix = 'refs/signalbox'): string[] {
    return this.git('-C', this.remote, 'for-each-ref', '--format=%(refname)', prefix).split('\n').filter(Boolean);
  }

  /** The lines that scripts have added to a file in `$SCRATCH`. */
  marks(name: string): string[] {
    return (this.read(join(this.scratch, name)) ?? '').split('\n').filter(Boolean);
  }

  mark(name: string): void {
    writeFileSync(join(this.scratch, name), '');
  }

  override async cleanup(): Promise<void> {
    if (existsSync(this.stateDir)) {
      const { active = [] } = (await this.run(['status'])).json;
      await Promise.all(active.map(({ job_id }: any) => this.text(['job', 'cancel', job_id])));
    }
    await Promise.all(this.machines.map((machine) => machine.remove()));
    await super.cleanup();
  }
}

/** Shell that waits until the test has made a mark. */
export const awaitMark = (name: string): string => `until [ -e "$SCRATCH/${name}" ]; do sleep 0.2; done`;
