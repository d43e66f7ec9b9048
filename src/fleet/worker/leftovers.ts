import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { readStored } from '../../store/format.js';
import { clearChildren } from '../../system/children/child.js';
import { listFolder, replaceFile, syncFolder } from '../../system/files.js';
import { assignmentSchema, type Assignment } from '../../work/executor.js';
import { pushWork, takeLogs } from './code.js';
import { StepLog } from './step-log.js';
import { workerResources } from './resources.js';
import type { WorkerHost } from './host.js';

export const stepsFolder = ({ repository }: WorkerHost): string => join(repository.stateDir, 'run');
const heldFolder = ({ repository }: WorkerHost): string => join(repository.stateDir, 'held');
const heldPath = (host: WorkerHost, taskId: string): string => join(heldFolder(host), taskId);

/** Records that a coder is about to write work, so that a worker that is killed can push it at its next start. */
export function markUnpushed(host: WorkerHost, assignment: Assignment): void {
  replaceFile(heldPath(host, assignment.taskId), JSON.stringify(assignment));
  syncFolder(heldFolder(host));
}

export const unmarkUnpushed = (host: WorkerHost, taskId: string): void =>
  rmSync(heldPath(host, taskId), { force: true });

/** Pushes what an earlier coder of a task left here, as when the worker was killed or the remote was away. */
export async function pushLeftoverWork(host: WorkerHost, taskId: string): Promise<void> {
  const assignment = readStored(heldPath(host, taskId), { schema: assignmentSchema });
  if (!assignment) return;
  const step = { dir: join(stepsFolder(host), 'rescue'), signal: new AbortController().signal, priority: 0 };
  await pushWork(host, workerResources(host, assignment.task.setup, step, new StepLog(host.name)), assignment, false);
  takeLogs(host, assignment);
  unmarkUnpushed(host, taskId);
}

export async function clearStep(host: WorkerHost, dir: string): Promise<void> {
  const { removed } = await clearChildren(dir);
  host.pool.releaseUnder(dir);
  await removed;
}

/** Cleans up after a worker that was killed: ends its children, whose steps have gone to other workers, and pushes their work. */
export async function clearLeftovers(host: WorkerHost): Promise<void> {
  for (const name of listFolder(stepsFolder(host))) await clearStep(host, join(stepsFolder(host), name));
  for (const taskId of listFolder(heldFolder(host)).filter((name) => !name.endsWith('.new')))
    await pushLeftoverWork(host, taskId).catch((error: Error) =>
      host.say(`the work of ${taskId} stays here: ${error.message}`),
    );
}
