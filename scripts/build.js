// Bundles the product. Each command is a chunk of its own, so that none pays for loading the others.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename } from 'node:path';
import { build } from 'esbuild';
import { writePack } from './build-pack.js';
import { buildWeb } from './build-web.js';
import { licensesOf } from './licenses.js';

const { version } = JSON.parse(readFileSync('package.json', 'utf8'));
const outdir = process.argv[2] ?? 'dist';
const time = Date.now();
const entryPoints = { signalbox: 'src/commands/main.ts', supervisor: 'src/supervisor/main.ts' };

/** Leaves out what libraries load for features that are not used here. It would be a third of every command's time. */
const lean = {
  name: 'lean',
  setup(builder) {
    builder.onLoad({ filter: /zod\/v4\/locales\/index\.js$/ }, () => ({
      contents: "export { default as en } from './en.js';",
    }));
    // oclif's search for plugins, and its spinners.
    builder.onResolve({ filter: /^\.\/(config|ux)$/ }, ({ importer, path }) =>
      importer.endsWith('@oclif/core/lib/command.js') ? { path, namespace: 'unused' } : null,
    );
    builder.onLoad({ filter: /./, namespace: 'unused' }, () => ({ contents: '' }));
  },
};

mkdirSync(outdir, { recursive: true });
const node = await build({
  entryPoints,
  outdir,
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20.19',
  mainFields: ['module', 'main'],
  // oclif names typescript only to run commands from source, which a bundle never does.
  external: ['fs-native-extensions', 'typescript'],
  define: { __BUILD__: JSON.stringify({ version, time }) },
  // Names are kept, so that a stack trace can be read.
  minifyWhitespace: true,
  minifySyntax: true,
  plugins: [lean],
  metafile: true,
  write: false,
  logLevel: 'warning',
});
// A starting worker gives this file to Temporal's bundler. Workflows run in a sandbox without Node's modules.
await build({
  entryPoints: { 'fleet-workflow': 'src/fleet/workflow.ts' },
  outdir,
  bundle: true,
  format: 'esm',
  external: ['@temporalio/workflow'],
  logLevel: 'warning',
});
const web = await buildWeb(`${outdir}/web`, { write: false });
await writePack(outdir, {
  time,
  chunks: node.outputFiles,
  programs: Object.keys(entryPoints),
  // Every file that a server reads after its start belongs here.
  texts: [
    ...web.outputFiles.map(({ path, text }) => [`./web/${basename(path)}`, text]),
    ['../docs/outcomes.md', readFileSync('docs/outcomes.md', 'utf8')],
  ],
});
writeFileSync(`${outdir}/licenses.txt`, licensesOf([node.metafile, web.metafile]));
