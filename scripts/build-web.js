// Bundles the pages that run in a browser: one script and one style sheet each, which the server puts inline.
import { build } from 'esbuild';

export function buildWeb(outdir, { write = true } = {}) {
  return build({
    entryPoints: ['watch', 'panel', 'dashboard'].map((page) => `src/web/browser/${page}.tsx`),
    outdir,
    write,
    bundle: true,
    minify: true,
    metafile: true,
    format: 'iife',
    target: ['chrome123', 'firefox120', 'safari17.5'],
    logLevel: 'warning',
  });
}
