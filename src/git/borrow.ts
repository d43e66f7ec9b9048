import { appendFileSync, cpSync, existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pointAt } from './worktrees.js';

const COPIED = ['HEAD', 'config', 'info', 'packed-refs', 'refs', 'reftable', 'shallow'];

const inConfig = (path: string): string => `"${path.replace(/["\\]/g, '\\$&')}"`;

/**
 * Gives a checkout a new git folder that reads the objects of `source` and has a copy of its settings and refs.
 * Nothing done there reaches `source`. `git clone` would not do: it copies no settings, and needs an empty folder.
 */
export function borrowRepository(source: string, folder: string, checkout: string): void {
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(join(folder, 'objects', 'info'), { recursive: true });
  writeFileSync(join(folder, 'objects', 'info', 'alternates'), `${join(source, 'objects')}\n`);
  // Other tasks create and delete their refs and locks during the copy, which would fail on a file that has gone.
  const filter = (path: string): boolean => !/\.lock$|^\/refs\/(heads\/)?signalbox/.test(path.slice(source.length));
  for (const name of COPIED.filter((each) => existsSync(join(source, each))))
    cpSync(join(source, name), join(folder, name), { recursive: true, dereference: true, filter });
  appendFileSync(
    join(folder, 'config'),
    `\n[core]\nbare = false\nworktree = ${inConfig(checkout)}\n[lfs]\nstorage = ${inConfig(join(source, 'lfs'))}\n`,
  );
  pointAt(checkout, folder);
}
