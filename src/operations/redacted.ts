import type { Env } from '../system/home.js';
import { createRedactor } from '../system/redact.js';
import { looksSecret } from '../system/secrets.js';
import { plain } from '../system/text.js';
import type { Context } from './context.js';

const secretsByEnv = new WeakMap<Env, string[]>();

/** A spec, diff or output as it may be shown: no secrets and no terminal escapes. */
export function redacted({ sender: { env } }: Pick<Context, 'sender'>, text: string): string {
  const secrets =
    secretsByEnv.get(env) ??
    Object.entries(env).flatMap(([name, value]) => (value && looksSecret(name, value) ? value : []));
  secretsByEnv.set(env, secrets);
  return createRedactor(secrets)(plain(text));
}

/** The same for every string in a JSON value. */
export function allRedacted<T>(context: Pick<Context, 'sender'>, value: T): T {
  return JSON.parse(JSON.stringify(value), (_, part: unknown) =>
    typeof part === 'string' ? redacted(context, part) : part,
  ) as T;
}
