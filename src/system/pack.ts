import { fstatSync, openSync, readSync, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';
import { compileFunction } from 'node:vm';

/** The one file that holds a build's code and pages, as `scripts/build-pack.js` wrote it. */
export interface PackIndex {
  name: string;
  bytes: number;
  /** Each file's offset and length, by its path from the bundle's folder. */
  files: Record<string, [number, number]>;
}

/** What the bundled code knows as `__PACK__`. */
export interface Pack {
  read(path: string): string;
  /** Whether the program that this process started from has since been removed or overwritten. */
  isReplaced(): boolean;
}

type Chunk = (module: { exports: object }, require: (id: string) => unknown, url: string, pack: Pack) => void;

function openPack(programUrl: string, { name, bytes, files }: PackIndex): Pack {
  const stamp = (): number | undefined => statSync(new URL(programUrl), { throwIfNoEntry: false })?.ctimeMs;
  const stampAtStart = stamp();
  const packPath = fileURLToPath(new URL(name, programUrl));
  const fd = openSync(packPath, 'r');
  if (fstatSync(fd).size !== bytes) throw new Error(`${packPath} is incomplete. Install Signalbox again.`);
  // One buffer serves all reads. With one for each chunk, the process would keep their memory long after its start.
  const buffer = Buffer.allocUnsafeSlow(Math.max(...Object.values(files).map(([, length]) => length)));
  return {
    isReplaced: () => stamp() !== stampAtStart,
    read(path) {
      const [offset = 0, length = 0] = files[path] ?? [];
      if (length === 0 || readSync(fd, buffer, 0, length, offset) < length)
        throw new Error(`${packPath} lacks ${path}.`);
      return buffer.toString('utf8', 0, length);
    },
  };
}

/**
 * Runs a program whose chunks are loaded, when first needed, from one file that stays open. An upgrade may delete that
 * file while a coder works; an hour later the supervisor can still load the judge's code of its own build.
 * Node 20 has no hook for this but one that starts a thread, which would slow every command.
 */
export function runFromPack(programUrl: string, index: PackIndex, entry: string): void {
  const pack = openPack(programUrl, index);
  const requireInstalled = createRequire(programUrl);
  const loaded = new Map<string, object>();
  const load = (id: string): unknown => {
    if (!id.startsWith('./')) return requireInstalled(id);
    if (loaded.has(id)) return loaded.get(id);
    const url = new URL(id, programUrl);
    const parameters = ['module', 'require', '__URL__', '__PACK__'];
    const chunk = compileFunction(pack.read(id), parameters, { filename: fileURLToPath(url) }) as Chunk;
    const module = { exports: {} };
    chunk(module, load, url.href, pack);
    loaded.set(id, module.exports);
    return module.exports;
  };
  load(entry);
}
