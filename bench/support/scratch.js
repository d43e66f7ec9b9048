// A throw-away repository with a home of its own, and the built CLI to run in it.
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import which from 'which';
import { stringify } from 'yaml';

export const PROJECT = fileURLToPath(new URL('../..', import.meta.url));
export const CLI = join(PROJECT, 'dist', 'signalbox.js');

/** The whole PATH of a run, so that no agent CLI can be found. */
const PROGRAMS = ['git', 'sh', 'sleep', 'cat', 'grep', 'head', 'yes', 'which', 'bwrap'];

export class Scratch {
  folder = realpathSync(mkdtempSync(join(tmpdir(), 'signalbox-bench-')));
  repo = join(this.folder, 'repo');
  bin = join(this.folder, 'bin');
  stateDir = join(this.repo, '.git', 'signalbox');
  env = { PATH: this.bin, HOME: join(this.folder, 'home'), SCRATCH: this.folder, GIT_CONFIG_NOSYSTEM: '1' };

  constructor({ files = 10 } = {}) {
    for (const folder of [this.repo, this.bin, this.env.HOME]) mkdirSync(folder);
    for (const name of PROGRAMS) {
      const program = which.sync(name, { nothrow: true });
      if (program) symlinkSync(program, join(this.bin, name));
    }
    symlinkSync(process.execPath, join(this.bin, 'node'));
    this.write('home/.gitconfig', '[user]\n  name = Bench\n  email = bench@example.com\n[gc]\n  auto = 0\n');
    for (let file = 0; file < files; file++) this.write(`repo/src/${Math.floor(file / 100)}/${file}.txt`, `${file}\n`);
    this.git('init', '-q', '-b', 'main');
    this.git('add', '--all');
    this.git('commit', '-q', '-m', 'Start');
    // As in a clone, the history is packed.
    this.git('repack', '-adq');
  }

  /** `path` is relative to the scratch folder. Returns the whole path. */
  write(path, content, options) {
    const file = join(this.folder, path);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, content, options);
    return file;
  }

  read(path) {
    return readFileSync(join(this.folder, path), 'utf8');
  }

  script(name, body) {
    return this.write(`bin/${name}`, `#!/bin/sh\n${body}\n`, { mode: 0o755 });
  }

  setProtocol(protocol) {
    this.write('repo/.signalbox/protocol.yml', stringify(protocol));
  }

  git(...args) {
    return execFileSync('git', args, { cwd: this.repo, env: this.env, encoding: 'utf8', maxBuffer: Infinity }).trim();
  }

  /** Runs a program in the repository, and throws unless it succeeds. */
  run(program, args) {
    const started = performance.now();
    const options = { cwd: this.repo, env: this.env, encoding: 'utf8', maxBuffer: Infinity };
    const { status, stdout, stderr, error } = spawnSync(program, args, options);
    if (status !== 0) throw error ?? new Error(`${args.join(' ')} exited with ${status}\n${stdout}\n${stderr}`);
    return { seconds: (performance.now() - started) / 1000, stdout };
  }

  signalbox(...args) {
    return this.run(process.execPath, [CLI, ...args]);
  }

  /** Null while no supervisor runs. */
  get supervisorPid() {
    try {
      return JSON.parse(readFileSync(join(this.stateDir, 'supervisor.json'), 'utf8')).pid;
    } catch {
      return null;
    }
  }

  async supervisorLeft() {
    while (this.supervisorPid) await sleep(50);
  }

  remove() {
    const pid = this.supervisorPid;
    if (pid) process.kill(pid, 'SIGKILL');
    rmSync(this.folder, { recursive: true, force: true, maxRetries: 5 });
  }
}

export async function inScratch(options, use) {
  const scratch = new Scratch(options);
  try {
    return await use(scratch);
  } finally {
    scratch.remove();
  }
}
