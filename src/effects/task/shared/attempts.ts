import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { TaskContext } from '../../../../machines/task/context.js';
import type { AttemptResult, FrozenTask } from '../../../store/frozen.js';
import { attemptFolder } from '../../../store/paths.js';
import { readText } from '../../../system/files.js';
import type { Assignment } from '../../../work/executor.js';
import type { EffectRun } from '../../runtime.js';

export function assignmentOf(context: TaskContext, task: FrozenTask): Assignment {
  const { id, attempts, start, work, conflicts, ending, judgement } = context;
  const brokePrepare = judgement?.gates.some(({ validator_id }) => validator_id === 'prepare') ?? false;
  const mayBeUnprepared = work !== null && (brokePrepare || conflicts.length > 0 || ending?.kind === 'unfinished');
  return { taskId: id, task, attempt: attempts, start: start ?? '', work, mayBeUnprepared };
}

export function attemptFile({ runtime, id, context }: EffectRun<'task'>, name: string): string {
  const folder = attemptFolder(runtime.stateDir, id, context.attempts);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  return join(folder, name);
}

export function attemptResult(run: EffectRun<'task'>): AttemptResult {
  return JSON.parse(readText(attemptFile(run, 'result.json')) || '{}') as AttemptResult;
}

export function addToAttempt(run: EffectRun<'task'>, part: AttemptResult): void {
  if (run.context.attempts > 0)
    writeFileSync(attemptFile(run, 'result.json'), JSON.stringify({ ...attemptResult(run), ...part }));
}
