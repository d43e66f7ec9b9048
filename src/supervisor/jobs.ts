import { newJob, type JobContext, type Origin } from '../../machines/job/chart.js';
import type { Runtime } from '../effects/runtime.js';
import { parseJson, pastDamage } from '../store/documents.js';
import { sessionFile } from '../store/paths.js';
import { digest } from '../system/digest.js';
import { Refusal } from '../system/errors.js';
import { createRedactor } from '../system/redact.js';
import type { Caller } from './requests/types.js';

export interface NewJob extends Pick<JobContext, 'kind' | 'subject' | 'title'> {
  /** A caller starts a job with its own environment; without one, the job has its parent's. */
  caller?: Caller;
  parent?: JobContext | null;
  /** The job whose work this one takes up. */
  resumes?: string;
}

export function originOf({ engine }: Runtime, { via, session, root, environment }: Caller): Origin {
  return { via, session, root, environment: engine.store.putBlob(environment) };
}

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

type Repeatable = Pick<Caller, 'idempotency'>;

const keyFile = ({ idempotency }: Repeatable): string => `keys/${digest(idempotency.key)}`;

/** The answer that this request has already had, if it is a repeat. */
export function earlierAnswer<Answer>({ engine }: Runtime, name: string, caller: Repeatable): Answer | null {
  const text = engine.store.file(keyFile(caller));
  if (!text) return null;
  const { asked, answer } = parseJson(keyFile(caller), text) as { asked: string; answer: Answer };
  if (asked === `${name} ${caller.idempotency.asked}`) return answer;
  throw new Refusal(
    'idempotency_conflict',
    'This idempotency key was used for a different request.',
    'Use a new key for new work.',
  );
}

/** Call it in the same turn as the steps that it answers for, so that both are saved or neither. */
export function keepAnswer({ engine }: Runtime, name: string, caller: Repeatable, answer: unknown): void {
  engine.store.putFile(keyFile(caller), JSON.stringify({ asked: `${name} ${caller.idempotency.asked}`, answer }));
}
