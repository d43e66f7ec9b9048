import * as z from 'zod';
import { MOVERS } from '../../../machines/schemas.js';
import { claimSchema, executionSchema, handedInSchema, type ExecutionView } from '../../operations/views/worker.js';
import { claimTask, getExecution, handIn } from '../../operations/workers.js';
import { tool } from '../tool.js';
import { MOST_WAIT_SECONDS } from '../waiting.js';
import { lines } from '../words.js';
import { idempotency_key, optionalText, text } from './parts.js';

const executionText = ({ task_id, attempt, worktree, expires_at, prompt }: ExecutionView): string =>
  `${task_id}, attempt ${attempt}. Work in ${worktree}, and call task_result before ${expires_at}.\n\n${prompt}`;

const rest = ({ prompt_file }: ExecutionView): string => `Read the whole prompt in ${prompt_file}.`;

export const WORKER_TOOLS = [
  tool({
    name: 'claim_task',
    description:
      'Workers only (coder.agent: external): take a task on offer, for one lease that cannot be renewed. ' +
      'Gives a capability, the prompt and the worktree to edit.',
    effect: 'starts',
    input: {
      task_id: optionalText,
      worker: optionalText.describe('Your name.'),
      wait_seconds: z.number().min(0).optional(),
      idempotency_key,
    },
    output: claimSchema,
    run: ({ task_id: task, worker, wait_seconds }, { context, signal }) =>
      claimTask(context, {
        ...{ task, worker, signal },
        key: context.sender.idempotency?.key,
        waitSeconds: wait_seconds && Math.min(wait_seconds, MOST_WAIT_SECONDS),
      }),
    say: (claim) => lines(`Capability: ${claim.capability}`, executionText(claim)),
    rest,
  }),
  tool({
    name: 'task_get',
    description: 'Workers only: read the claimed task again. Once this is refused, stop working.',
    effect: 'reads',
    input: { capability: text },
    output: executionSchema,
    run: ({ capability }, { context }) => getExecution(context, capability),
    say: executionText,
    rest,
  }),
  tool({
    name: 'task_result',
    description:
      'Workers only: end the execution. Its worktree is captured and judged; the receipt can stop a task, never pass it.',
    effect: 'repeats',
    input: {
      capability: text,
      idempotency_key,
      receipt: z
        .looseObject({})
        .optional()
        .describe(
          `All optional: blockers [{what, who_moves: ${MOVERS.join('|')}, needed}], criteria [{id, passed}], ` +
            'summary, observations [], cause, confidence (low|medium|high), next_step.',
        ),
    },
    output: handedInSchema,
    run: ({ capability, idempotency_key: key, receipt = {} }, { context }) =>
      handIn(context, capability, JSON.stringify(receipt), key),
    say: ({ ignored }) =>
      lines(
        'Received. Stop editing the worktree; the gates decide the outcome.',
        ignored.length > 0 && `Unknown or malformed, and ignored: ${ignored.join(', ')}`,
      ),
  }),
];
