// What may follow a job.
import { isLost } from '../lost-records.js';
import { byTool, commandLine, whileOpen, type Move, type Why } from '../moves.js';
import type { Outcome } from '../outcome.js';
import { planMoves } from '../plan/next.js';
import { planOutcome } from '../plan/outcome.js';
import { queueMoves } from '../queue/next.js';
import { queueOutcome } from '../queue/outcome.js';
import { jobsOf, standing, type Records, type Snapshot } from '../step.js';
import { taskMoves } from '../task/next.js';
import { taskOutcome } from '../task/outcome.js';
import type { JobContext } from './context.js';

/** A job's task, plan or queue. */
export type JobSubject = { [K in JobContext['kind']]: { kind: K; snapshot: Snapshot<K> } }[JobContext['kind']];

export function subjectOutcome({ kind, snapshot }: JobSubject): Outcome {
  if (kind === 'task') return taskOutcome(standing(snapshot));
  return kind === 'plan' ? planOutcome(standing(snapshot)) : queueOutcome(standing(snapshot));
}

function subjectMoves({ kind, snapshot }: JobSubject, records: Records): Move[] {
  if (kind === 'task') return taskMoves(snapshot, records.now);
  return kind === 'plan' ? planMoves(snapshot, records) : queueMoves(snapshot, records);
}

/** Nothing follows from landed work or from a lost record, so the subject of such a job need not be read. */
export const isFinal = ({ outcome }: JobContext): boolean => outcome?.status === 'completed' || isLost(outcome);

/** The moves that an answer or a notification offers for a job. `subject` is null for a job that is final. */
export function jobMoves(job: JobContext, subject: JobSubject | null, records: Records): Move[] {
  if (!job.outcome) {
    // A reader may see the subject end a moment before its job does.
    const moves = subject ? subjectMoves(subject, records) : [];
    return moves.some(({ action }) => action === 'wait') ? moves : whileOpen(job.id);
  }
  const latest = subject && jobsOf(subject.snapshot.context).at(-1);
  const job_id = subject && latest !== job.id ? latest : job.resumedBy;
  if (!job_id) return subject ? subjectMoves(subject, records) : [];
  const command = commandLine('job', 'status', job_id);
  return [byTool('follow', 'A newer job carries this work on.', command, 'get_job_status', { job_id })];
}

/** A task's job is retried through its task, and a plan's by running the plan again as it is. */
export function whyNotRetried({ id, kind, subject }: JobContext, changesTheTask: boolean): Why | null {
  const code = 'move_not_accepted';
  if (kind === 'queue') return { code, message: `${id} ran a queue.`, hint: `Use \`signalbox queue run ${subject}\`.` };
  if (kind === 'task' || !changesTheTask) return null;
  const message = `${id} ran a plan; guidance, a new spec and a fresh start are for one task.`;
  return { code, message, hint: 'Retry that task, or edit it in the plan.', about: { plan: subject } };
}
