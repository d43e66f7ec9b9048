// Lets a script use the TypeScript sources as they are now, without a build of the whole product.
import { mkdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { build } from 'esbuild';

export const ROOT = fileURLToPath(new URL('..', import.meta.url));
/** Where the modules run from. It is inside the project, so that they find its packages. */
export const LOADED = join(ROOT, '.cache/loaded');

const { version } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
let loads = 0;

/** Imports a module, named from the project's root. Each call reads the sources afresh. */
export async function load(source) {
  mkdirSync(LOADED, { recursive: true });
  const outfile = join(LOADED, `${process.pid}-${loads++}.js`);
  await build({
    absWorkingDir: ROOT,
    entryPoints: [source],
    outfile,
    bundle: true,
    packages: 'external',
    format: 'esm',
    platform: 'node',
    define: { __BUILD__: JSON.stringify({ version, time: 0 }) },
    logLevel: 'silent',
  });
  try {
    return await import(pathToFileURL(outfile));
  } finally {
    rmSync(outfile);
  }
}
