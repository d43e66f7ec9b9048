import { currentJob } from '../../../../machines/task/context.js';
import type { UserConfig } from '../../../config/user.js';
import type { FrozenTask } from '../../../store/blobs.js';
import { messageOf } from '../../../system/errors.js';
import { aboutJob, notify, userConfig } from '../../notices.js';
import { lineage, privateEnv } from '../../resources.js';
import type { EffectRun } from '../../runtime.js';

/** Notifies the user, at most once for each attempt, when a coder has printed nothing for a long time. */
export function silenceWatch(
  { runtime, context }: EffectRun<'task'>,
  { setup }: FrozenTask,
): (silentMs: number) => void {
  let config: Promise<UserConfig | null> | undefined;
  let told = false;
  const look = async (silentMs: number): Promise<void> => {
    const known = await (config ??= userConfig(setup.home).catch(() => null));
    if (told || !known || silentMs < known.notifications.silence_threshold_seconds * 1000) return;
    told = true;
    const job = runtime.engine.context('job', currentJob(context));
    const detail = `The coder has printed nothing for ${Math.round(silentMs / 1000)} s.`;
    const notice = {
      ...aboutJob(runtime, job),
      outcome: 'running',
      detail,
      blockers: [],
      next_command: `signalbox logs ${job.id} --watch`,
    };
    await notify(known, { ...notice, event: 'job_silent' }, privateEnv(runtime, lineage(runtime, job.id)));
  };
  return (silentMs) => void look(silentMs).catch((error: unknown) => console.error(`signalbox: ${messageOf(error)}`));
}
