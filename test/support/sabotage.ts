import { cpSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { unlessMissing } from '../../src/system/files.js';
import { CLI } from './sandbox.js';

const PROJECT = fileURLToPath(new URL('../..', import.meta.url));

/** A copy of the built product whose supervisor loads the saboteur first. The product itself has no test hooks. */
export function sabotagedBuild(): { cli: string; remove: () => void } {
  // It must lie inside the project to find the packages that are not bundled.
  mkdirSync(join(PROJECT, '.cache'), { recursive: true });
  const folder = mkdtempSync(join(PROJECT, '.cache', 'sabotaged-'));
  cpSync(dirname(CLI), folder, { recursive: true });
  cpSync(join(PROJECT, 'test/support/saboteur.js'), join(folder, 'saboteur.js'));
  renameSync(join(folder, 'supervisor.js'), join(folder, 'victim.js'));
  writeFileSync(join(folder, 'supervisor.js'), "import './saboteur.js';\nawait import('./victim.js');\n");
  return { cli: join(folder, 'signalbox.js'), remove: () => rmSync(folder, { recursive: true, force: true }) };
}

export const linesOf = (path: string): string[] =>
  (unlessMissing(() => readFileSync(path, 'utf8')) ?? '').split('\n').slice(0, -1);

/** Directs the saboteurs that have this folder in `SABOTAGE`. */
export class Sabotage {
  constructor(readonly folder: string) {
    mkdirSync(folder, { recursive: true });
  }

  /** `limit` caps the total of kills, earlier ones included. With `only`, a pattern, it kills once at each boundary that matches. */
  order(orders: { seed?: number; limit?: number; only?: string }): void {
    writeFileSync(join(this.folder, 'orders.new'), `${JSON.stringify(orders)}\n`);
    renameSync(join(this.folder, 'orders.new'), join(this.folder, 'orders.json'));
  }

  /** Sets the supervisor's wall clock ahead. To move it in a running supervisor, call this once before that starts. */
  setClockAhead(ms: number): void {
    writeFileSync(join(this.folder, 'clock'), `${ms}\n`, { flag: 'a' });
  }

  /** Fails the writes whose content begins with `start`; null stops that. Call it once before the supervisor starts. */
  failWrites(code: 'ENOSPC' | 'EIO' | null, start = ''): void {
    writeFileSync(join(this.folder, 'failure'), code ? `${code}\n${start}\n` : '');
  }

  standDown(): void {
    rmSync(join(this.folder, 'orders.json'), { force: true });
  }

  get kills(): string[] {
    return linesOf(join(this.folder, 'kills'));
  }

  /** The boundaries that a supervisor has passed or died at. */
  get met(): Set<string> {
    return new Set(linesOf(join(this.folder, 'met')));
  }

  /** The boundaries that a supervisor has died at. A save of several transitions counts for each of them. */
  get struck(): Set<string> {
    return new Set(linesOf(join(this.folder, 'struck')));
  }
}
