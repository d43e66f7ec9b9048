import { newJob, type JobContext, type Origin } from '../../../machines/job/context.js';
import { pastDamage } from '../../store/format.js';
import { sessionFile } from '../../store/paths.js';
import type { Caller } from '../../submission/caller.js';
import { createRedactor } from '../../system/redact.js';
import type { Runtime } from '../runtime.js';

export interface NewJob extends Pick<JobContext, 'kind' | 'subject' | 'title'> {
  /** A caller starts a job with its own environment; without one, the job has its parent's. */
  caller?: Caller;
  parent?: JobContext | null;
  /** The job whose work this one takes up. */
  resumes?: string;
}

function originOf({ engine }: Runtime, { by, via, session, root, environment }: Caller): Origin {
  return { by, via, session, root, environment: engine.store.putBlob('environment', environment) };
}

/** Call it inside `engine.atomically`, and `demand` the event that begins the run, so that a refusal leaves no job. */
export function startJob(runtime: Runtime, { caller, parent = null, resumes, title, ...job }: NewJob): string {
  const { engine } = runtime;
  const origin = caller ? originOf(runtime, caller) : parent?.origin;
  if (!origin) throw new Error('A job needs a caller or a parent.');
  const id = engine.store.newId('job');
  engine.create('job', id, newJob({ ...job, title: createRedactor([])(title), id, origin, parent }));
  if (caller) runtime.environments.set(id, caller.env);
  if (origin.session !== parent?.origin.session) engine.store.putFile(sessionFile(origin.session, id), '');
  if (resumes) pastDamage(() => engine.send('job', resumes, { type: 'resumed', by: id }));
  return id;
}
