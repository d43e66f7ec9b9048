import { join } from 'node:path';
import type { JobStatus } from '../../machines/schemas.js';
import { stateName } from '../../machines/states.js';
import type { Document } from '../store/documents.js';
import { attemptFolder, jobLogPath } from '../store/paths.js';
import { Refusal } from '../system/errors.js';
import { sizeOf } from '../system/files.js';
import { LOG_PART_BYTES, readLogEnd, readRange } from '../system/log-file.js';
import type { Context } from './context.js';
import { find, load } from './records.js';
import { redacted } from './redacted.js';
import type { LogsView } from './views/job.js';

export interface LogsRequest {
  /** `output` is the readable log; the others are what the coder printed in the job's last attempt. */
  stream?: LogsView['stream'];
  /** Lines from the end. */
  tail?: number;
  maxBytes?: number;
  /** The `next_cursor` of a later part. */
  before?: number;
}

const BYTES_PER_LINE = 4096;

function pathOf(
  context: Context,
  { snapshot: { context: job } }: Document<'job'>,
  stream: LogsView['stream'],
): string | null {
  const { stateDir } = context.repository;
  if (stream === 'output') return jobLogPath(stateDir, job.id);
  if (job.kind !== 'task') {
    const hint = 'Ask for the output stream, or for the job of one of its tasks.';
    throw new Refusal('no_such_stream', `${job.id} runs a ${job.kind}, which has no ${stream} of its own.`, hint);
  }
  const attempt = job.outcome?.attempts ?? load(context, 'task', job.subject).snapshot.context.ledger.attempts;
  return attempt > 0 ? join(attemptFolder(stateDir, job.subject, attempt), `${stream}.log`) : null;
}

export function getLogs(context: Context, id: string, request: LogsRequest = {}): LogsView {
  const { stream = 'output', tail = Infinity, maxBytes = 2 * LOG_PART_BYTES, before } = request;
  const job = find(context, 'job', id);
  const path = pathOf(context, job, stream);
  const bytes = Math.min(maxBytes, (tail + 16) * BYTES_PER_LINE);
  const part = path ? readLogEnd(path, bytes, before) : { text: '', skippedBytes: 0, end: 0 };
  const lines = part.text.split(/(?<=\n)/);
  // A line that was cut could start in the middle of a secret.
  if (part.skippedBytes > 0 && lines.length > 1) lines.shift();
  const text = lines.slice(Math.max(0, lines.length - tail)).join('');
  const start = Math.max(part.skippedBytes, part.end - Buffer.byteLength(text));
  return {
    job_id: job.snapshot.context.id,
    status: stateName(job.snapshot.value) as JobStatus,
    stream,
    text: redacted(context, text),
    truncated: start > 0,
    next_cursor: start > 0 ? String(start) : null,
    path,
  };
}

/** Each call gives the whole lines that the job's log has gained since the last. The first gives at most `tail` lines. */
export function logReader(context: Context, jobId: string, tail = Infinity): () => string {
  const path = jobLogPath(context.repository.stateDir, jobId);
  let offset = 0;
  let most = tail;
  return () => {
    const size = sizeOf(path);
    let rest = '';
    if (size < offset) {
      rest = readRange(`${path}.older`, offset, sizeOf(`${path}.older`)).toString();
      offset = 0;
    }
    const fresh = readRange(path, offset, size);
    const whole = fresh.subarray(0, fresh.lastIndexOf('\n') + 1);
    offset += whole.length;
    const lines = (rest + whole.toString()).split(/(?<=\n)/);
    const text = lines.slice(Math.max(0, lines.length - most)).join('');
    most = Infinity;
    return text && redacted(context, text);
  };
}
