import * as z from 'zod';
import { commandLine } from '../../../machines/moves.js';
import { JOB_STATUSES } from '../../../machines/schemas.js';
import { cancelJob } from '../../operations/control.js';
import { getJob, listJobs } from '../../operations/jobs.js';
import { getLogs } from '../../operations/logs.js';
import { jobListSchema, jobSchema, logsSchema } from '../../operations/views/job.js';
import { portion } from '../fit.js';
import { PANEL } from '../resources.js';
import { tool } from '../tool.js';
import { watchJob, MOST_WAIT_SECONDS, within } from '../waiting.js';
import { jobLine, jobText, lines } from '../words.js';
import { fromCursor, givesJob, offset, optionalText, text } from './parts.js';

const WAIT_SECONDS = 30;
const RECENT = { tail: 10, maxBytes: 2000 };
const MOST_JOBS = 50;

export const JOB_TOOLS = [
  tool({
    name: 'watch_job',
    description:
      'Wait until a job ends or needs someone, then give it with its recent output. ' +
      'Call again while it is queued or running. Show watch_url to the person.',
    effect: 'reads',
    input: {
      job_id: text,
      wait_seconds: z.number().min(0).optional().describe(`Default ${WAIT_SECONDS}, at most ${MOST_WAIT_SECONDS}.`),
    },
    ...givesJob,
    output: jobSchema.extend({ recent_output: text, watch_url: text.nullable(), watch_command: text }),
    panel: PANEL,
    async run({ job_id, wait_seconds = WAIT_SECONDS }, call) {
      const job = await watchJob(call, job_id, wait_seconds);
      return {
        ...job,
        recent_output: getLogs(call.context, job.job_id, RECENT).text,
        watch_url: call.watchUrl(job.job_id),
        watch_command: commandLine('logs', job.job_id, '--watch'),
      };
    },
    say: (job) =>
      lines(
        jobText(job),
        job.recent_output && `Recent output:\n${job.recent_output.trimEnd()}`,
        `A person can watch it: ${job.watch_url ?? job.watch_command}`,
      ),
  }),
  tool({
    name: 'get_job_status',
    description: "A job as it stands now, without waiting. cursor continues a plan's tasks.",
    effect: 'reads',
    input: { job_id: text, cursor: offset },
    ...givesJob,
    run: ({ job_id, cursor }, { context }) => fromCursor(getJob(context, job_id), cursor),
  }),
  tool({
    name: 'get_job_logs',
    description:
      "The last lines of a job's readable log (output), or of what its coder printed. cursor goes further back.",
    effect: 'reads',
    input: {
      job_id: text,
      stream: logsSchema.shape.stream.optional(),
      tail: z.int().min(1).optional(),
      cursor: offset,
    },
    output: logsSchema,
    run: ({ job_id, stream, tail, cursor }, { context }) =>
      portion((maxBytes) =>
        getLogs(context, job_id, { stream, tail, maxBytes, before: cursor ? Number(cursor) : undefined }),
      ),
    whole: 'text',
    say: (log) =>
      lines(
        log.text.trimEnd() || 'There is no output.',
        log.truncated && `Earlier output is left out; see ${log.path}.`,
      ),
  }),
  tool({
    name: 'list_jobs',
    description: 'Jobs, newest first, whoever started them.',
    effect: 'reads',
    input: {
      status: z.enum(JOB_STATUSES).optional(),
      parent_job_id: optionalText,
      limit: z.int().min(1).optional(),
      cursor: optionalText,
    },
    output: jobListSchema,
    run: ({ parent_job_id: parent, limit, ...filter }, { context }) =>
      listJobs(context, { ...filter, parent, limit: limit && Math.min(limit, MOST_JOBS) }),
    say: ({ jobs, damaged }) =>
      lines(...jobs.map(jobLine), ...damaged.map(({ message }) => message)) || 'There are no such jobs.',
    pages: { key: 'jobs', cursor: (kept, { jobs }) => jobs[kept - 1]?.job_id ?? '' },
    rest: () => 'get_job_status shows one job.',
  }),
  tool({
    name: 'cancel_job',
    description: 'Stop a job. Its partial work is kept, and a job that has ended stays as it is.',
    effect: 'stops',
    input: { job_id: text },
    ...givesJob,
    run: ({ job_id }, call) => within(call, WAIT_SECONDS, (signal) => cancelJob(call.context, job_id, { signal })),
  }),
];
