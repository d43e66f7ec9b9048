import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const PROJECT = fileURLToPath(new URL('../..', import.meta.url));

/** Builds the sources again, into a new folder. That build is newer than any before it, and its files have other names. */
export function buildAgain(): string {
  const folder = mkdtempSync(join(tmpdir(), 'signalbox-build-'));
  execFileSync(process.execPath, ['scripts/build.js', folder], { cwd: PROJECT });
  return folder;
}

/** The package as npm installs it, in a folder that a test may empty and fill again. */
export class Install {
  readonly folder: string;
  readonly cli: string;

  constructor(parent: string, dist: string) {
    this.folder = mkdtempSync(join(parent, 'signalbox-install-'));
    this.cli = join(this.folder, 'dist', 'signalbox.js');
    this.replaceWith(dist);
  }

  remove(): void {
    rmSync(this.folder, { recursive: true, force: true });
  }

  /** `dependencies: false` is the moment at which npm has unpacked the package, but not yet its native file lock. */
  replaceWith(dist: string, { dependencies = true } = {}): void {
    this.remove();
    mkdirSync(this.folder);
    for (const name of ['package.json', 'docs'])
      cpSync(join(PROJECT, name), join(this.folder, name), { recursive: true });
    cpSync(dist, join(this.folder, 'dist'), { recursive: true });
    if (dependencies) symlinkSync(join(PROJECT, 'node_modules'), join(this.folder, 'node_modules'));
  }
}
