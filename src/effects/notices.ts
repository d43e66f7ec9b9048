import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { JobContext } from '../../machines/job/context.js';
import type { UserConfig } from '../config/user.js';
import type { Notice } from '../notify/notice.js';
import type { Env } from '../system/home.js';
import { createRedactor } from '../system/redact.js';
import type { EffectRuntime } from './runtime.js';

/** Null when there is no config file, which spares loading the YAML parser. */
export async function userConfig(home: string): Promise<UserConfig | null> {
  return existsSync(join(home, 'config.yml')) ? (await import('../config/user.js')).loadUserConfig(home) : null;
}

export async function notify(config: UserConfig, notice: Notice, env: Env): Promise<void> {
  if (config.notifications.targets.length === 0) return;
  const { sendNotice } = await import('../notify/index.js');
  const redact = createRedactor([]);
  const results = await sendNotice(
    config,
    { ...notice, title: redact(notice.title), detail: notice.detail && redact(notice.detail) },
    env,
  );
  for (const { target, ok, detail } of results)
    if (!ok) console.error(`signalbox: notifying ${target} failed: ${detail}`);
}

export function aboutJob(
  { engine }: EffectRuntime,
  job: JobContext,
): Omit<Notice, 'event' | 'outcome' | 'detail' | 'blockers' | 'next_command'> {
  const task = job.kind === 'task' ? engine.context('task', job.subject) : null;
  const plan = job.kind === 'plan' ? job.subject : (task?.identity.plan?.name ?? null);
  return {
    project: basename(job.origin.root),
    job_id: job.id,
    plan,
    task_id: task?.identity.id ?? null,
    title: job.title,
  };
}
