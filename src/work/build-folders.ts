// A build folder that checkouts share would let one tree's binary pass for another's, so a job gets its own.

import { dirname, join, resolve } from 'node:path';
import { readText } from '../system/files.js';
import type { Env } from '../system/home.js';
import { isInside } from '../system/real-path.js';
import type { CommandPlace } from './access.js';

const CARGO_FOLDERS = { 'target-dir': 'CARGO_TARGET_DIR', 'build-dir': 'CARGO_BUILD_BUILD_DIR' };

/** Without these, each tool uses a folder inside the project. */
const SHARING_VARIABLES = ['UV_PROJECT_ENVIRONMENT', 'PYTHONPYCACHEPREFIX'];

/** The settings files that cargo reads for a project, each with the folder that its relative paths start from. */
function cargoSettings(project: string, env: Env): { text: string; base: string }[] {
  const folders = [env.CARGO_HOME || join(env.HOME ?? '/', '.cargo')];
  for (let folder = project; folder !== dirname(folder); folder = dirname(folder)) folders.push(join(folder, '.cargo'));
  return folders.flatMap((folder) =>
    ['config.toml', 'config'].map((name) => ({ text: readText(join(folder, name)) ?? '', base: dirname(folder) })),
  );
}

/** Variables to lay over a job's environment. One that is undefined is dropped. */
export function ownBuildFolders({ path, scratch }: CommandPlace, env: Env): Env {
  const leaves = (base: string, folder: string | undefined): boolean =>
    !!folder && !isInside(path, resolve(base, folder));
  const own: Env = Object.fromEntries(
    SHARING_VARIABLES.flatMap((name) => (leaves(path, env[name]) ? [[name, undefined]] : [])),
  );
  const settings = cargoSettings(path, env);
  for (const [key, variable] of Object.entries(CARGO_FOLDERS)) {
    const named = env[variable] ?? (key === 'target-dir' ? env.CARGO_BUILD_TARGET_DIR : undefined);
    const pattern = new RegExp(`^[^#\\n]*\\b${key}"?\\s*=\\s*["']([^"'\\n]*)`, 'm');
    // A path that starts with a template, such as {cargo-cache-home}, may lead anywhere.
    const configured = settings.some(({ text, base }) => leaves(base, pattern.exec(text)?.[1]?.replace(/^\{/, '/{')));
    if (named ? leaves(path, named) : configured) own[variable] = join(scratch, key);
  }
  return own;
}
