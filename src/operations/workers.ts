import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { whileOpen } from '../../machines/moves.js';
import { currentJob } from '../../machines/task/context.js';
import { endOf, WHY_ENDED } from '../../machines/task/rules/executions.js';
import { readDocument } from '../store/documents.js';
import { attemptFolder } from '../store/paths.js';
import { request } from '../supervisor/process/socket-client.js';
import { executionOf } from '../supervisor/requests/capability.js';
import { Refusal } from '../system/errors.js';
import { readText } from '../system/files.js';
import { assertReceiptSize } from '../work/agent/receipt-file.js';
import { isoTime } from './amounts.js';
import type { Context } from './context.js';
import { load, resolveId } from './records.js';
import { redacted } from './redacted.js';
import { taskSummary } from './tasks.js';
import type { TaskSummary } from './views/task.js';
import type { ClaimView, ExecutionView, HandedInView } from './views/worker.js';

/** How long a claim waits for a task whose worktree is still being made. */
const READYING_SECONDS = 20;
const POLL_MS = 200;

/** The frozen task of a live execution. */
export function getExecution(context: Context, capability: string): ExecutionView {
  const { stateDir } = context.repository;
  const { task, execution } = executionOf(capability, (id) => readDocument(stateDir, 'task', id)?.snapshot.context);
  const ended = endOf(execution, Date.now());
  if (ended) throw new Refusal(WHY_ENDED[ended].code, WHY_ENDED[ended].message, WHY_ENDED[ended].hint);
  const promptFile = join(attemptFolder(stateDir, task.identity.id, execution.attempt), 'prompt.md');
  return {
    task_id: task.identity.id,
    job_id: currentJob(task),
    attempt: execution.attempt,
    version: task.ledger.versions.length,
    worktree: execution.worktree,
    expires_at: isoTime(execution.expiresAt),
    criteria: task.version.criteria.map(({ id, text }) => ({ id, text: redacted(context, text) })),
    prompt: readText(promptFile) ?? '',
    prompt_file: promptFile,
  };
}

export interface ClaimRequest {
  task?: string;
  worker?: string;
  /** The same key from the same worker gets the same claim. */
  key?: string;
  waitSeconds?: number;
  signal?: AbortSignal;
}

/** Takes the task named, or else the most urgent one on offer, for one lease. */
export async function claimTask(context: Context, input: ClaimRequest = {}): Promise<ClaimView> {
  const { task, worker, key = randomUUID(), waitSeconds, signal } = input;
  const taskId = task === undefined ? null : resolveId(context, 'task', task);
  const body = { taskId, key, worker: worker ? redacted(context, worker).replace(/\s+/g, ' ').slice(0, 100) : null };
  for (const began = Date.now(); !signal?.aborted; await sleep(POLL_MS)) {
    const { capability, upcoming } = await request(context.repository, 'claim', body);
    if (capability) return { capability, ...getExecution(context, capability) };
    if (Date.now() - began < 1000 * (waitSeconds ?? (upcoming ? READYING_SECONDS : 0))) continue;
    const hint = upcoming
      ? 'One may be offered soon: call again.'
      : 'Tasks are offered when the protocol has coder.agent: external. Call again with wait_seconds.';
    throw new Refusal('nothing_to_claim', 'No task waits for a worker.', hint);
  }
  throw new Refusal('nothing_to_claim', 'The wait was ended before a task was offered.', 'Call again.');
}

/** Ends an outside worker's execution with its receipt, as JSON text. */
export async function handIn(context: Context, capability: string, receipt: string, key = ''): Promise<HandedInView> {
  assertReceiptSize(receipt);
  const { taskId, jobId, ignored } = await request(context.repository, 'hand_in', { capability, key, receipt });
  return { status: 'received', task_id: taskId, job_id: jobId, ignored, next: whileOpen(jobId).slice(0, 1) };
}

/** Takes a task back from its worker and offers it again, with the work so far. */
export async function revokeTask(context: Context, id: string): Promise<TaskSummary> {
  const taskId = resolveId(context, 'task', id);
  await request(context.repository, 'revoke', { taskId });
  return taskSummary(context, load(context, 'task', taskId));
}
