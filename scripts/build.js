// Bundles the product. Each command is a chunk of its own, so that none pays for loading the others.
import { chmodSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';
import { buildWeb } from './build-web.js';
import { licensesOf } from './licenses.js';

const { version } = JSON.parse(readFileSync('package.json', 'utf8'));
const outdir = process.argv[2] ?? 'dist';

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

// Only what an earlier build wrote is removed, since the folder may be any.
mkdirSync(outdir, { recursive: true });
for (const file of readdirSync(outdir)) if (/-[A-Z0-9]{8}\.js$/.test(file)) rmSync(`${outdir}/${file}`);
const node = await build({
  entryPoints: { signalbox: 'src/commands/main.ts', supervisor: 'src/supervisor/main.ts' },
  outdir,
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20.19',
  mainFields: ['module', 'main'],
  // oclif names typescript only to run commands from source, which a bundle never does.
  external: ['fs-native-extensions', 'typescript'],
  define: { __BUILD__: JSON.stringify({ version, time: Date.now() }) },
  banner: {
    js: "import { createRequire as __createRequire } from 'node:module'; const require = __createRequire(import.meta.url);",
  },
  // Names are kept, so that a stack trace can be read.
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 200,
  plugins: [lean],
  metafile: true,
  logLevel: 'warning',
});
// A worker hands this one to Temporal's own bundler, for a sandbox that has nothing of Node's.
await build({
  entryPoints: { 'fleet-workflow': 'src/fleet/workflow.ts' },
  outdir,
  bundle: true,
  format: 'esm',
  external: ['@temporalio/workflow'],
  logLevel: 'warning',
});
chmodSync(`${outdir}/signalbox.js`, 0o755);
const web = await buildWeb(`${outdir}/web`);
writeFileSync(`${outdir}/licenses.txt`, licensesOf([node.metafile, web.metafile]));
