import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import * as z from 'zod';
import { docsPage } from '../system/build.js';
import { codeOf, messageOf, Refusal } from '../system/errors.js';
import type { Env } from '../system/home.js';
import { explain } from './findings.js';
import { readTextFile } from './text-file.js';
import { readYaml, type LineProblem } from './yaml-source.js';

export const NOTICE_EVENTS = ['job_finished', 'task_halted', 'authorization_needed', 'job_silent'] as const;
export const TARGET_TYPES = ['webhook', 'ntfy', 'slack', 'discord', 'teams'] as const;

const REFERENCE = /^env:\s*(\w+)$/;
const MAX_MEGABYTES = 0.25;
const REDACTED = '[redacted]';

export function isHttpUrl(url: string): boolean {
  return URL.canParse(url) && ['http:', 'https:'].includes(new URL(url).protocol);
}

/** A mapping that takes no other keys. Its error message lists the valid keys, so that `explain` can suggest the nearest. */
function section<Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<Shape, z.core.$strict> {
  return z.strictObject(shape, Object.keys(shape).join(' '));
}

const text = z.string().trim().min(1, 'must not be empty');
const address = text.refine((url) => REFERENCE.test(url) || isHttpUrl(url), 'must be an http(s) URL or env:NAME');
const targetSchema = section({ type: z.enum(TARGET_TYPES), name: text.nullish(), url: address, token: text.nullish() });

const fileSchema = section({
  notifications: section({
    targets: z.array(targetSchema).nullish(),
    events: z.array(z.enum(NOTICE_EVENTS)).nullish(),
    silence_threshold_seconds: z.coerce.number().positive('must be more than 0').nullish(),
  }).nullish(),
  signing_key: text.nullish(),
  runs_url: address.nullish(),
});

export type NoticeEvent = (typeof NOTICE_EVENTS)[number];
export type TargetType = (typeof TARGET_TYPES)[number];
export type Target = z.infer<typeof targetSchema>;

export interface UserConfig {
  notifications: { targets: Target[]; events: NoticeEvent[]; silence_threshold_seconds: number };
  /** An absolute path. */
  signing_key: string | null;
  runs_url: string | null;
}

/** Reads `<home>/config.yml`, which need not exist. `env:` references stay as typed. */
export function loadUserConfig(home: string): UserConfig {
  const { notifications, signing_key, runs_url } = parseFile(join(home, 'config.yml'));
  return {
    notifications: {
      targets: notifications?.targets ?? [],
      events: notifications?.events ?? [...NOTICE_EVENTS],
      silence_threshold_seconds: notifications?.silence_threshold_seconds ?? 900,
    },
    signing_key: signing_key ? resolve(home, signing_key.replace(/^~(?=\/)/, homedir)) : null,
    runs_url: runs_url ?? null,
  };
}

function parseFile(file: string): z.infer<typeof fileSchema> {
  const { data, problems, lineOf } = readYaml(readSource(file));
  if (problems.length > 0) throw refusal(file, problems);
  const parsed = fileSchema.safeParse(data, { reportInput: true });
  if (parsed.success) return parsed.data;
  const located = parsed.error.issues
    .flatMap((issue) => explain(issue))
    .map(({ path, message }) => ({
      line: lineOf(path),
      message: `${z.core.toDotPath(path) || 'the file'} ${message}`,
    }));
  throw refusal(file, located);
}

function readSource(file: string): string {
  try {
    return readTextFile(file, MAX_MEGABYTES);
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return '';
    const hint = `Save it as UTF-8 text of at most ${MAX_MEGABYTES} MB.`;
    throw new Refusal('bad_config', `${file} cannot be read: ${messageOf(error)}.`, hint);
  }
}

function refusal(file: string, problems: LineProblem[]): Refusal {
  const lines = problems.map(({ line, message }) => `${file}:${line}: ${message}`);
  return new Refusal('bad_config', lines.join('\n'), `Correct ${file}; ${docsPage('notifications')} lists its keys.`);
}

/** The config as it may be shown. A webhook's URL is its password, so only `env:` references stay readable. */
export function redactedUserConfig(config: UserConfig): UserConfig {
  const hide = (value: string): string => (REFERENCE.test(value) ? value : REDACTED);
  const targets = config.notifications.targets.map((target) => ({
    ...target,
    url: hide(target.url),
    ...(target.token && { token: hide(target.token) }),
  }));
  return {
    ...config,
    notifications: { ...config.notifications, targets },
    runs_url: config.runs_url && hide(config.runs_url),
  };
}

/** The variable's value for `env:NAME`, otherwise `value` itself. */
export function resolveReference(value: string, env: Env): string {
  const name = REFERENCE.exec(value)?.[1];
  if (!name) return value;
  const resolved = env[name]?.trim();
  if (resolved) return resolved;
  throw new Refusal('bad_config', `config.yml refers to ${name}, which is not set.`, `Export ${name} and try again.`);
}
