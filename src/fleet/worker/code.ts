import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { attemptFolder, folderOf } from '../../store/paths.js';
import { FaultError } from '../../system/errors.js';
import { LOG_PART_BYTES, readLogEnd } from '../../system/log-file.js';
import type { Assignment } from '../../work/executor.js';
import { localExecutor } from '../../work/local-executor.js';
import type { Resources } from '../../work/resources.js';
import type { StepReport } from '../messages.js';
import { workRefs } from '../remote.js';
import type { StepLog } from './step-log.js';
import type { WorkerHost } from './host.js';

/** Prepares and codes. `given` is the assignment as the supervisor sent it. */
export async function prepareAndCode(
  resources: Resources,
  given: Assignment,
  prompt: string,
  stepLog: StepLog,
): Promise<Partial<StepReport>> {
  if (given.task.setup.preCommitHook && !resources.setup.preCommitHook) {
    const hint =
      "The supervisor's repository has a pre-commit hook and this clone has none. Install it here, then retry.";
    throw new FaultError('fleet_hook_missing', hint);
  }
  await localExecutor.prepare(resources, given);
  return { coded: await localExecutor.code(resources, given, prompt, (ms) => (stepLog.silentMs = ms)) };
}

/** Puts whatever the coder wrote under a ref on the remote. Only then is its worktree free for another. */
export async function pushWork(
  host: WorkerHost,
  resources: Resources,
  given: Assignment,
  runHook: boolean,
): Promise<StepReport['captured']> {
  const captured = await localExecutor.capture(resources, given, runHook);
  const work = captured?.commit ?? null;
  if (work && work.commit !== given.work?.commit) {
    const ref = `${workRefs(given.taskId)}/${work.commit}`;
    await host.remote.push(ref, work.commit).catch((error: FaultError) => {
      const where = `The work is in ${resources.pool.ownedBy(given.taskId)?.path}, and is pushed when the worker next starts.`;
      throw new FaultError(error.reason, `${error.message}\n${where}`);
    });
    host.say(`pushed ${ref}`);
  }
  resources.pool.release(given.taskId);
  return captured
    ? { work: work && { start: work.start, commit: work.commit }, hookRejection: captured.hookRejection }
    : undefined;
}

/** Reads the attempt's logs for the report, and deletes them from this worker. */
export function takeLogs(
  { repository: { stateDir } }: WorkerHost,
  { taskId, attempt }: Assignment,
): StepReport['logs'] {
  const read = (name: string): string =>
    readLogEnd(join(attemptFolder(stateDir, taskId, attempt), name), 2 * LOG_PART_BYTES).text;
  const logs = { stdout: read('stdout.log'), stderr: read('stderr.log') };
  rmSync(folderOf(stateDir, 'task', taskId), { recursive: true, force: true });
  return logs;
}
