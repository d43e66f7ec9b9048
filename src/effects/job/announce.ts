import type { JobContext } from '../../../machines/job/context.js';
import { isFinal, jobMoves, type JobSubject } from '../../../machines/job/next.js';
import { commandLine } from '../../../machines/moves.js';
import type { Halt } from '../../../machines/schemas.js';
import type { Records } from '../../../machines/step.js';
import type { Notice } from '../../notify/index.js';
import { pastDamage } from '../../store/format.js';
import { signalboxHome } from '../../system/home.js';
import { aboutJob, notify, userConfig } from '../notices.js';
import { lineage, privateEnv } from '../resources.js';
import type { Effect, EffectRuntime } from '../runtime.js';

/** The first command of the job's `next`. When nothing is left to do, the one that shows what was done. */
function nextCommand({ engine }: EffectRuntime, job: JobContext): string {
  const records: Records = {
    read: (kind, id) => pastDamage(() => engine.find(kind, id))?.document.snapshot ?? null,
    now: Date.now(),
  };
  const snapshot = isFinal(job) ? null : records.read(job.kind, job.subject);
  const moves = jobMoves(job, snapshot && ({ kind: job.kind, snapshot } as JobSubject), records);
  const show = { task: ['task', 'show', job.subject], plan: ['report', job.subject], queue: ['job', 'status', job.id] };
  return moves.find(({ command }) => command)?.command ?? commandLine(...show[job.kind]);
}

function checkpointWords({ checkpoint }: Halt): string {
  const { commit, next_step } = checkpoint ?? {};
  return `${commit ? `Checkpoint ${commit.slice(0, 10)}. ` : ''}${next_step ? `Next step: "${next_step}". ` : ''}`;
}

/** Runs after a job has ended, so it can neither delay nor fail one. */
export const announce: Effect<'job'> = async ({ runtime, context: job }) => {
  const env = privateEnv(runtime, lineage(runtime, job.id));
  const { values } = runtime.engine.store.blob('environment', job.origin.environment);
  const config = await userConfig(signalboxHome(values));
  if (config && job.outcome) {
    const { status, halt, delivery } = job.outcome;
    const told = {
      ...aboutJob(runtime, job),
      outcome: halt ? `${status}: ${halt.halt_type}` : delivery.outcome ? `${status}: ${delivery.outcome}` : status,
      detail: halt ? `${halt.reason}: ${checkpointWords(halt)}${halt.hint}` : delivery.detail,
      blockers: halt?.blockers ?? [],
      next_command: nextCommand(runtime, job),
    };
    const events: Notice['event'][] = [];
    if (halt && job.kind === 'task')
      events.push(halt.halt_type === 'escalate' ? 'authorization_needed' : 'task_halted');
    if (!job.parentId) events.push('job_finished');
    await Promise.all(events.map((event) => notify(config, { ...told, event }, env)));
  }
  runtime.environments.delete(job.id);
  return null;
};
