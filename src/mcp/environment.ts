import { join } from 'node:path';
import * as z from 'zod';
import type { Context } from '../operations/context.js';
import { Refusal } from '../system/errors.js';
import { readText, replaceFile } from '../system/files.js';
import type { Env } from '../system/home.js';
import { newToken } from '../web/guard.js';

const DAY_SECONDS = 86_400;
const MOST_DAYS = 365;

function setting<T>(env: Env, name: string, schema: z.ZodType<T>, form: string): T | undefined {
  const value = env[name]?.trim();
  if (!value) return undefined;
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  throw new Refusal('bad_config', `${name} is not ${form}.`, 'Correct it, or unset it.');
}

export function linkSeconds(env: Env): number {
  const seconds = z.coerce
    .number()
    .positive()
    .max(MOST_DAYS * DAY_SECONDS);
  return setting(env, 'SIGNALBOX_WATCH_LINK_TTL', seconds, 'a number of seconds, up to a year') ?? DAY_SECONDS;
}

export function publicBase(env: Env): string | undefined {
  const url = z.url({ protocol: /^https?$/ }).regex(/^[^?#]*$/);
  return setting(env, 'SIGNALBOX_PUBLIC_BASE_URL', url, 'an http(s) URL without a query')?.replace(/\/+$/, '');
}

/** The token from SIGNALBOX_MCP_TOKEN, or else one that is stored, so that a client's settings still work after a restart. */
export function bearerToken({ repository, sender }: Context): string {
  const form = '16 or more ASCII characters without spaces';
  const path = join(repository.stateDir, 'mcp.token');
  let token = setting(sender.env, 'SIGNALBOX_MCP_TOKEN', z.string().regex(/^[!-~]{16,}$/), form) ?? readText(path);
  if (!token) replaceFile(path, (token = newToken()));
  return token.trim();
}
