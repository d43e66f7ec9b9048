import { resolveReference, type Target, type UserConfig } from '../config/user.js';
import { messageOf } from '../system/errors.js';
import type { Env } from '../system/home.js';
import type { NoticeMessage, Notice } from './notice.js';
import { PAYLOADS } from './payloads.js';
import { post, type PostResult } from './post.js';

export type { Notice } from './notice.js';

export type TargetResult = PostResult & { target: string };

/** Sends to all targets side by side, if the user wants this event. Never throws. */
export async function sendNotice(config: UserConfig, notice: Notice, env: Env): Promise<TargetResult[]> {
  return config.notifications.events.includes(notice.event) ? broadcast(config, notice, env) : [];
}

/** Sends a trial message to all targets, whatever `events` says. */
export function sendTestNotice(config: UserConfig, project: string, env: Env): Promise<TargetResult[]> {
  const message: NoticeMessage = {
    event: 'test',
    project,
    job_id: null,
    plan: null,
    task_id: null,
    title: 'Notifications reach this target',
    outcome: 'test',
    detail: null,
    blockers: [],
    next_command: null,
  };
  return broadcast(config, message, env);
}

function broadcast(config: UserConfig, message: NoticeMessage, env: Env): Promise<TargetResult[]> {
  return Promise.all(
    config.notifications.targets.map(async (target, index) => ({
      target: target.name ?? `${target.type} #${index + 1}`,
      ...(await deliver(target, message, env)),
    })),
  );
}

/** Unless it is asked to wait, Discord's API reports success for a message that it did not save. */
function addressOf(type: Target['type'], url: string): string {
  const address = type === 'discord' ? URL.parse(url) : null;
  if (!address?.pathname.startsWith('/api/')) return url;
  address.searchParams.set('wait', 'true');
  return address.href;
}

async function deliver({ type, url, token }: Target, message: NoticeMessage, env: Env): Promise<PostResult> {
  try {
    const bearer = token ? resolveReference(token, env) : undefined;
    return await post(addressOf(type, resolveReference(url, env)), PAYLOADS[type](message), { token: bearer, env });
  } catch (error) {
    return { ok: false, detail: messageOf(error) };
  }
}
