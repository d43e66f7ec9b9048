import { basename, join } from 'node:path';
import { PROTOCOL_PATH } from '../config/paths.js';
import { loadUserConfig, redactedUserConfig } from '../config/user.js';
import { sendTestNotice } from '../notify/index.js';
import { Refusal } from '../system/errors.js';
import { signalboxHome } from '../system/home.js';
import type { Context } from './context.js';
import { protocolIfAny } from './plans.js';
import { allRedacted } from './redacted.js';
import type { ConfigView, NotifyTestView } from './views/repository.js';

export async function showConfig(context: Context, mode?: string): Promise<ConfigView> {
  const { root } = context.repository;
  const home = signalboxHome(context.sender.env);
  const protocol = await protocolIfAny(root, mode);
  return allRedacted(context, {
    protocol_path: join(root, PROTOCOL_PATH),
    protocol: protocol && { ...protocol },
    config_path: join(home, 'config.yml'),
    config: { ...redactedUserConfig(loadUserConfig(home)) },
  });
}

export async function testNotifications({ repository, sender: { env } }: Context): Promise<NotifyTestView> {
  const home = signalboxHome(env);
  const targets = await sendTestNotice(loadUserConfig(home), basename(repository.root), env);
  if (targets.length > 0) return { targets };
  throw new Refusal(
    'no_targets',
    'No notification target is set.',
    `Add one under notifications.targets in ${home}/config.yml.`,
  );
}
