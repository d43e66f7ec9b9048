// A Temporal development server of our own on loopback, for the fleet's tests and benchmark.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';

const TEMPORAL = fileURLToPath(new URL('../../.cache/temporal/bin/temporal', import.meta.url));

export async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await promisify(server.close.bind(server))();
  return port;
}

/** Leaves a Signalbox home as the install command would. */
export function installSdk(home) {
  mkdirSync(join(home, 'fleet'), { recursive: true });
  symlinkSync(fileURLToPath(new URL('node_modules', import.meta.url)), join(home, 'fleet', 'node_modules'));
}

export class Server {
  folder = mkdtempSync(join(tmpdir(), 'signalbox-temporal-'));
  port = 0;

  get address() {
    return `127.0.0.1:${this.port}`;
  }

  /** After a `kill`, it comes back on the same port with the same database. */
  async start() {
    this.port ||= await freePort();
    const place = ['--ip', '127.0.0.1', '--port', String(this.port), '--db-filename', join(this.folder, 'db')];
    const args = ['server', 'start-dev', '--headless', ...place, '--sqlite-pragma', 'journal_mode=WAL'];
    this.child = spawn(TEMPORAL, args, { env: { HOME: this.folder }, stdio: 'ignore' });
    while (!(await this.ask('operator', 'namespace', 'describe', '-n', 'default').catch(() => null))) {
      if (this.child.exitCode !== null) throw new Error(`The Temporal server exited with ${this.child.exitCode}.`);
      await sleep(200);
    }
    return this;
  }

  /** Runs Temporal's own CLI against this server, and gives its JSON. */
  async ask(...args) {
    const options = { env: { HOME: this.folder }, timeout: 30_000 };
    const { stdout } = await promisify(execFile)(TEMPORAL, [...args, '--address', this.address, '-o', 'json'], options);
    return JSON.parse(stdout || 'null');
  }

  async kill() {
    if (this.child?.kill('SIGKILL')) await once(this.child, 'exit');
  }

  async remove() {
    await this.kill();
    rmSync(this.folder, { recursive: true, force: true });
  }
}
