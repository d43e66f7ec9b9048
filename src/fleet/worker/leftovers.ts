import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { readStored } from '../../store/format.js';
import { clearChildren } from '../../system/children/child.js';
import { listFolder, replaceFile, syncFolder } from '../../system/files.js';
import { assignmentSchema, type Assignment } from '../../work/executor.js';
import { handIn, takeLogs } from './code.js';
import { Feed } from './feed.js';
import { workerResources } from './resources.js';
import type { Site } from './site.js';

export const stepsFolder = ({ repository }: Site): string => join(repository.stateDir, 'run');
const heldFolder = ({ repository }: Site): string => join(repository.stateDir, 'held');
const heldPath = (site: Site, taskId: string): string => join(heldFolder(site), taskId);

/** Records that a coder is about to write work, so that a worker that is killed can push it at its next start. */
export function hold(site: Site, assignment: Assignment): void {
  replaceFile(heldPath(site, assignment.taskId), JSON.stringify(assignment));
  syncFolder(heldFolder(site));
}

export const letGo = (site: Site, taskId: string): void => rmSync(heldPath(site, taskId), { force: true });

/** Pushes what an earlier coder of a task left here, as when the worker was killed or the remote was away. */
export async function rescue(site: Site, taskId: string): Promise<void> {
  const assignment = readStored(heldPath(site, taskId), { schema: assignmentSchema });
  if (!assignment) return;
  const step = { dir: join(stepsFolder(site), 'rescue'), signal: new AbortController().signal, priority: 0 };
  await handIn(site, workerResources(site, assignment.task.setup, step, new Feed(site.name)), assignment, false);
  takeLogs(site, assignment);
  letGo(site, taskId);
}

export async function clearStep(site: Site, dir: string): Promise<void> {
  const { removed } = await clearChildren(dir);
  site.pool.releaseUnder(dir);
  await removed;
}

/** Cleans up after a worker that was killed: ends its children, whose steps have gone to other workers, and pushes their work. */
export async function clearLeftovers(site: Site): Promise<void> {
  for (const name of listFolder(stepsFolder(site))) await clearStep(site, join(stepsFolder(site), name));
  for (const taskId of listFolder(heldFolder(site)).filter((name) => !name.endsWith('.new')))
    await rescue(site, taskId).catch((error: Error) => site.say(`the work of ${taskId} stays here: ${error.message}`));
}
