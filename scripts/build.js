// Bundles the product. Each command is a chunk of its own, so that none pays for loading the others.
import { chmodSync, readFileSync, rmSync } from 'node:fs';
import { build } from 'esbuild';

const { version } = JSON.parse(readFileSync('package.json', 'utf8'));

rmSync('dist', { recursive: true, force: true });
await build({
  entryPoints: { signalbox: 'src/commands/main.ts', supervisor: 'src/supervisor/main.ts' },
  outdir: 'dist',
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20.19',
  mainFields: ['module', 'main'],
  external: ['fs-native-extensions'],
  define: { __BUILD__: JSON.stringify({ version, time: Date.now() }) },
  banner: {
    js: "import { createRequire as __createRequire } from 'node:module'; const require = __createRequire(import.meta.url);",
  },
  logLevel: 'warning',
});
chmodSync('dist/signalbox.js', 0o755);
