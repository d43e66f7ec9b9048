import { join } from 'node:path';
import type { JobContext } from '../../machines/job/context.js';
import { lostPlanEnded, lostReport, outcomeOfFault, trainOf } from '../../machines/lost-records.js';
import type { Kind } from '../../machines/messages.js';
import type { Fault } from '../../machines/schemas.js';
import { jobsOf } from '../../machines/step.js';
import { clearOwnLocks } from '../git/locks.js';
import { stateDirOf } from '../git/repository.js';
import { listActive, missingRecord } from '../store/documents.js';
import { pastDamage } from '../store/format.js';
import { markActive } from '../store/journal.js';
import { recordedOwner, recordOwner } from '../store/owner.js';
import { activeFolder, runFolder } from '../store/paths.js';
import { clearChildren, wasLaunched } from '../system/children/child.js';
import { outlastMarked } from '../system/children/marked.js';
import { Refusal } from '../system/errors.js';
import { listFolder } from '../system/files.js';
import { CODER } from '../work/agent/code.js';
import { faultOf } from '../work/fault.js';
import type { Actor } from './engine.js';
import type { Runner } from './runner.js';
import type { Runtime } from './runtime.js';

/** A dead supervisor's git may still be writing where the next is about to, or may have died holding a lock. */
export async function outlastPredecessor(commonDir: string): Promise<void> {
  if (listFolder(activeFolder(stateDirOf(commonDir))).length === 0) return;
  await outlastMarked(commonDir);
  await clearOwnLocks(commonDir);
}

function loadUnfinished({ engine, stateDir }: Runtime): Actor[] {
  return listActive(stateDir).flatMap(({ kind, id }): Actor[] => {
    const actor = pastDamage(() => engine.find(kind, id, false));
    if (actor === null) markActive(stateDir, { kind, id, active: false });
    return actor ? [actor] : [];
  });
}

/** Null for a record that can be read, and for one of a newer format, which a newer Signalbox will carry on. */
function lossOf({ engine, stateDir }: Runtime, kind: Kind, id: string): Fault | null {
  try {
    return engine.find(kind, id) ? null : faultOf(missingRecord(stateDir, kind, id));
  } catch (error) {
    return error instanceof Refusal && error.code === 'damaged_record' ? faultOf(error) : null;
  }
}

/** A job whose task or plan can no longer be read would run for ever. The work stays in its worktree and on its branch. */
function failOrphanedJob(runtime: Runtime, job: JobContext): void {
  const { engine, stateDir, pool } = runtime;
  const { kind } = job;
  const fault = job.outcome ? null : lossOf(runtime, kind, job.subject);
  if (!fault) return;
  const worktree = kind === 'task' ? pool.ownedBy(job.subject) : null;
  const hint = worktree ? `${fault.hint} The task's work is in ${worktree.path}.` : fault.hint;
  engine.send('job', job.id, { type: 'ended', outcome: outcomeOfFault({ ...fault, reason: 'record_lost', hint }) });
  const folder = runFolder(stateDir, kind, job.subject);
  for (const step of listFolder(folder)) void clearChildren(join(folder, step));
  const parent = job.parentId ? engine.context('job', job.parentId) : null;
  if (parent?.kind === 'queue') engine.send('queue', parent.subject, lostPlanEnded(job.id));
  if (parent?.kind !== 'plan') return;
  const node = engine.context('plan', parent.subject).nodes.find(({ task }) => task?.jobId === job.id);
  if (node?.task)
    engine.send('plan', parent.subject, { type: 'task.reported', name: node.name, report: lostReport(node.task) });
}

/** In format 1 a job could be stored although its event was then refused. Nothing would ever end it. */
function failUnstartedJob({ engine }: Runtime, { id, kind, subject, outcome }: JobContext): void {
  const context = outcome ? null : engine.find(kind, subject)?.document.snapshot.context;
  if (!context || jobsOf(context).includes(id)) return;
  const hint = `The ${kind} ${subject} did not accept this run. Ask for it again.`;
  const fault = { type: 'internal_error', reason: 'never_started', hint } as const;
  engine.send('job', id, { type: 'ended', outcome: outcomeOfFault(fault) });
}

/** Restores what a task held in memory only: its slot, and the duty to free its worktree once its capture is stored. */
function restoreHoldings({ stateDir, coders, pool }: Runtime, { id, traits, document }: Actor<'task'>): void {
  const waits =
    traits.effect === 'takeSlot' ||
    (traits.effect === 'code' && !wasLaunched(join(runFolder(stateDir, 'task', id), String(document.step), CODER)));
  if (traits.slot && !waits) coders.take(id);
  const mayBeInUse = traits.effect === 'code' || traits.effect === 'keepWorktree';
  if (document.history.at(-1)?.event === 'captured' && !mayBeInUse) pool.release(id);
}

/** Loads what was unfinished, and starts each one's effect again. */
export function recover(runtime: Runtime, runner: Runner): void {
  const actors = loadUnfinished(runtime);
  const all = <K extends Kind>(kind: K): Actor<K>[] => actors.filter((each): each is Actor<K> => each.kind === kind);
  for (const task of all('task')) restoreHoldings(runtime, task);
  for (const job of all('job')) {
    pastDamage(() => failOrphanedJob(runtime, job.document.snapshot.context));
    pastDamage(() => failUnstartedJob(runtime, job.document.snapshot.context));
  }
  for (const { kind, id, document } of [...all('task'), ...all('plan')]) {
    const train = trainOf(kind, document.snapshot);
    const fault = train === null ? null : lossOf(runtime, 'train', train);
    if (fault) runtime.engine.send(kind, id, { type: 'fault', fault });
  }
  // The original finishes these. If its copy did too, each coder would be paid twice and each branch pushed twice.
  if (recordedOwner(runtime.commonDir)?.inheritsJobs)
    for (const { id, document } of all('job'))
      if (!document.snapshot.context.parentId) pastDamage(() => runtime.engine.send('job', id, { type: 'cancel' }));
  runtime.engine.flush();
  recordOwner(runtime.commonDir);
  for (const actor of actors) runner.follow(actor);
}
