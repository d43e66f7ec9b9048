import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { lastJudgement, wasCutOff, type TaskContext } from '../../../../machines/task/context.js';
import { extendAttempt, type AttemptResult } from '../../../store/attempts.js';
import type { FrozenTask } from '../../../store/blobs.js';
import { attemptFolder } from '../../../store/paths.js';
import type { Assignment } from '../../../work/executor.js';
import type { EffectRun } from '../../runtime.js';

export function assignmentOf(context: TaskContext, task: FrozenTask): Assignment {
  const { start, saved, conflicts } = context.work;
  const brokePrepare = lastJudgement(context)?.gates.some(({ validator_id }) => validator_id === 'prepare') ?? false;
  const mayBeUnprepared =
    saved !== null &&
    (brokePrepare || context.delivery.bounce?.outcome === 'gate_failed' || conflicts.length > 0 || wasCutOff(context));
  const attempt = context.ledger.attempts;
  return { taskId: context.identity.id, task, attempt, start: start ?? '', work: saved, mayBeUnprepared };
}

export const folderOfAttempt = ({ runtime, id, context }: EffectRun<'task'>): string =>
  attemptFolder(runtime.stateDir, id, context.ledger.attempts);

export function attemptFile(run: EffectRun<'task'>, name: string): string {
  mkdirSync(folderOfAttempt(run), { recursive: true, mode: 0o700 });
  return join(folderOfAttempt(run), name);
}

export function addToAttempt(run: EffectRun<'task'>, part: AttemptResult): void {
  if (run.context.ledger.attempts > 0) extendAttempt(folderOfAttempt(run), part);
}
