import { statSync } from 'node:fs';
import { join } from 'node:path';
import { parseEnv } from 'node:util';
import type { Setup } from '../store/blobs.js';
import { readText } from '../system/files.js';
import type { Env } from '../system/home.js';
import { createRedactor } from '../system/redact.js';
import { looksSecret } from '../system/secrets.js';

const MOST_SETTINGS_BYTES = 64 * 1024;
/** A value long and random enough not to appear in code by chance, unlike `postgres` or `change-me-in-production`. */
const UNMISTAKABLE = /^(?=.*\d)(?=.*[a-z])(?!.*:\/\/)\S{20,4096}$/i;

export const secretsIn = (env: Env): string[] =>
  Object.entries(env).flatMap(([name, value]) =>
    value && UNMISTAKABLE.test(value) && looksSecret(name, value) ? value : [],
  );

/** The secrets in `copy` files such as `.env`, which every coder can read. */
export function copiedSecrets({ root, protocol }: Setup): string[] {
  return protocol.copy.flatMap((file) => {
    const stat = statSync(join(root, file), { throwIfNoEntry: false });
    if (!stat?.isFile() || stat.size > MOST_SETTINGS_BYTES) return [];
    return secretsIn(parseEnv(readText(join(root, file)) ?? ''));
  });
}

/** Hides the values of the named variables, of those that the protocol lists, and the secrets in its `copy` files. */
export function redactorOf(setup: Setup, names: string[], env: Env): (text: string) => string {
  const values = [...names, ...setup.protocol.env].flatMap((name) => env[name] ?? []);
  return createRedactor([...values, ...copiedSecrets(setup)]);
}
