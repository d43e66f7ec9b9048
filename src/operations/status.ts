import { existsSync } from 'node:fs';
import { listActive } from '../store/documents.js';
import { folderOf } from '../store/paths.js';
import { liveSupervisor } from '../supervisor/process/discovery.js';
import { signalboxHome } from '../system/home.js';
import { listNeeding } from './attention.js';
import type { Context } from './context.js';
import { jobSummary, listJobs } from './jobs.js';
import { findPlanName } from './plans.js';
import { load, orDamaged } from './records.js';
import type { Damaged } from './views/parts.js';
import type { StateLocationView, StatusView } from './views/repository.js';

/** The jobs that are queued or running, oldest first. */
export function openJobs(context: Context, damaged: Damaged): StatusView['active'] {
  return listActive(context.repository.stateDir)
    .filter(({ kind }) => kind === 'job')
    .flatMap(({ id }) => orDamaged(damaged, id, () => jobSummary(context, load(context, 'job', id))))
    .filter(({ exit_code }) => exit_code === null);
}

/** What runs, what waits for someone, and what ended lately. */
export function getStatus(context: Context): StatusView {
  const { root, stateDir } = context.repository;
  const supervisor = liveSupervisor(stateDir);
  const attention = listNeeding(context, ['stopped', 'kept'], 10);
  const latest = listJobs(context, { limit: 5 });
  const damaged: Damaged = [...attention.damaged, ...latest.damaged];
  return {
    root,
    supervisor: supervisor && { pid: supervisor.pid },
    active: openJobs(context, damaged),
    attention: attention.tasks,
    more_attention: attention.next_cursor !== null,
    recent: latest.jobs.filter(({ exit_code }) => exit_code !== null),
    damaged,
  };
}

/** Where the repository's state is kept, or one plan's. */
export async function locateState(context: Context, plan?: string): Promise<StateLocationView> {
  const { stateDir } = context.repository;
  const name = plan === undefined ? null : await findPlanName(context, plan);
  const path = name === null ? stateDir : folderOf(stateDir, 'plan', name);
  return { path, plan_name: name, exists: existsSync(path), home: signalboxHome(context.sender.env) };
}
