// Puts a build's chunks and pages into one file, and writes the small programs that run from it: see src/system/pack.ts.
import { readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { build, transform } from 'esbuild';

/** A pack, or one of the loose chunks that earlier versions built. */
const BUILT_CODE = /^code-\d+\.pack$|-[A-Z0-9]{8}\.js$/;

/** esbuild splits only ES modules, and Node 20 loads those only from files. So each chunk becomes a function's body. */
async function asFunctionBody({ path, text }) {
  const { code } = await transform(text, {
    format: 'cjs',
    target: 'node20.19',
    supported: { 'dynamic-import': false },
    define: { 'import.meta.url': '__URL__' },
    banner: '"use strict";',
    minifyWhitespace: true,
    lineLimit: 200,
    logLevel: 'warning',
  });
  return [`./${basename(path)}`, code];
}

async function programText(index, entry) {
  const contents = `import { runFromPack } from './src/system/pack.ts';
    runFromPack(import.meta.url, ${JSON.stringify(index)}, ${JSON.stringify(entry)});`;
  const { outputFiles } = await build({
    stdin: { contents, resolveDir: '.' },
    bundle: true,
    format: 'esm',
    platform: 'node',
    banner: { js: '#!/usr/bin/env node' },
    minifyWhitespace: true,
    lineLimit: 200,
    write: false,
  });
  return outputFiles[0].text;
}

/** By a rename, so that a command that starts during a build finds the old file or the new one, whole. */
function replace(path, content, mode) {
  writeFileSync(`${path}.new`, content, { mode });
  renameSync(`${path}.new`, path);
}

/** `programs` names the chunks that get a file of their own. `texts` are pairs of a path and its content. */
export async function writePack(outdir, { time, chunks, programs, texts }) {
  const index = { name: `code-${time}.pack`, bytes: 0, files: {} };
  const parts = [...(await Promise.all(chunks.map(asFunctionBody))), ...texts].map(([path, text]) => {
    const part = Buffer.from(text);
    index.files[path] = [index.bytes, part.length];
    index.bytes += part.length;
    return part;
  });
  replace(join(outdir, index.name), Buffer.concat(parts));
  for (const name of programs) replace(join(outdir, `${name}.js`), await programText(index, `./${name}.js`), 0o755);
  // Only what an earlier build wrote is removed, since the folder may be any.
  for (const file of readdirSync(outdir)) if (BUILT_CODE.test(file) && file !== index.name) rmSync(join(outdir, file));
}
