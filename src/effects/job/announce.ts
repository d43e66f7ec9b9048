import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { JobContext } from '../../../machines/job/chart.js';
import type { Halt } from '../../../machines/schemas.js';
import { currentJob } from '../../../machines/task/context.js';
import { acceptedMoves } from '../../../machines/task/moves.js';
import type { UserConfig } from '../../config/user.js';
import type { Notice } from '../../notify/index.js';
import type { FrozenTask } from '../../store/frozen.js';
import type { FrozenEnv } from '../../system/environment.js';
import { messageOf } from '../../system/errors.js';
import { signalboxHome, type Env } from '../../system/home.js';
import { createRedactor } from '../../system/redact.js';
import { shellQuote } from '../../system/text.js';
import { lineage, privateEnv } from '../resources.js';
import type { Effect, EffectRun, Runtime } from '../runtime.js';

/** With no config file, notifications load nothing. */
async function userConfig(home: string): Promise<UserConfig | null> {
  return existsSync(join(home, 'config.yml')) ? (await import('../../config/user.js')).loadUserConfig(home) : null;
}

async function send(config: UserConfig, notice: Notice, env: Env): Promise<void> {
  if (config.notifications.targets.length === 0) return;
  const { sendNotice } = await import('../../notify/index.js');
  const redact = createRedactor([]);
  const results = await sendNotice(
    config,
    { ...notice, title: redact(notice.title), detail: notice.detail && redact(notice.detail) },
    env,
  );
  for (const { target, ok, detail } of results)
    if (!ok) console.error(`signalbox: notifying ${target} failed: ${detail}`);
}

function about(
  { engine }: Runtime,
  job: JobContext,
): Omit<Notice, 'event' | 'outcome' | 'detail' | 'blockers' | 'next_command'> {
  const task = job.kind === 'task' ? engine.context('task', job.subject) : null;
  const plan = job.kind === 'plan' ? job.subject : (task?.plan?.name ?? null);
  return { project: basename(job.origin.root), job_id: job.id, plan, task_id: task?.id ?? null, title: job.title };
}

function nextCommand({ engine }: Runtime, { kind, subject, id, outcome }: JobContext): string {
  if (kind === 'plan')
    return `signalbox ${outcome?.delivery.outcome === 'kept' ? 'land' : 'report'} ${shellQuote(subject)}`;
  const task = kind === 'task' ? engine.find('task', subject) : null;
  const [move] = task ? acceptedMoves(task.document.snapshot, Date.now()) : [];
  if (move === 'authorize' || move === 'land') return `signalbox ${move} ${subject}`;
  if (move === 'retry') return `signalbox run --retry ${subject}`;
  return task ? `signalbox task show ${subject}` : `signalbox job status ${id}`;
}

function checkpointWords({ checkpoint }: Halt): string {
  const { commit, next_step } = checkpoint ?? {};
  return `${commit ? `Checkpoint ${commit.slice(0, 10)}. ` : ''}${next_step ? `Next step: "${next_step}". ` : ''}`;
}

/** Runs after a job has ended, so it can neither delay nor fail one. */
export const announce: Effect<'job'> = async ({ runtime, context: job }) => {
  const env = privateEnv(runtime, lineage(runtime, job.id));
  const { values } = runtime.engine.store.blob<FrozenEnv>(job.origin.environment);
  const config = await userConfig(signalboxHome(values));
  if (config && job.outcome) {
    const { status, halt, delivery } = job.outcome;
    const told = {
      ...about(runtime, job),
      outcome: halt ? `${status}: ${halt.halt_type}` : delivery.outcome ? `${status}: ${delivery.outcome}` : status,
      detail: halt ? `${halt.reason}: ${checkpointWords(halt)}${halt.hint}` : delivery.detail,
      blockers: halt?.blockers ?? [],
      next_command: nextCommand(runtime, job),
    };
    const events: Notice['event'][] = [];
    if (halt && job.kind === 'task')
      events.push(halt.halt_type === 'escalate' ? 'authorization_needed' : 'task_halted');
    if (!job.parentId) events.push('job_finished');
    await Promise.all(events.map((event) => send(config, { ...told, event }, env)));
  }
  runtime.environments.delete(job.id);
  return null;
};

/** Tells the user, once an attempt, of a coder that has printed nothing for a long time. */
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
      ...about(runtime, job),
      outcome: 'running',
      detail,
      blockers: [],
      next_command: `signalbox logs ${job.id} --watch`,
    };
    await send(known, { ...notice, event: 'job_silent' }, privateEnv(runtime, lineage(runtime, job.id)));
  };
  return (silentMs) => void look(silentMs).catch((error: unknown) => console.error(`signalbox: ${messageOf(error)}`));
}
