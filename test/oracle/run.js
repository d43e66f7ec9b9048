// Bundles the oracle and runs it.
import { rmSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { build } from 'esbuild';

const outfile = `.cache/oracle/main-${process.pid}.js`;
const options = { bundle: true, packages: 'external', format: 'esm', platform: 'node' };
await build({ entryPoints: ['test/oracle/main.ts'], outfile, ...options });
await import(pathToFileURL(outfile).href).finally(() => rmSync(outfile));
