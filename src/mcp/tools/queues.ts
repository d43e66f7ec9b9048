import * as z from 'zod';
import type { Context } from '../../operations/context.js';
import {
  addToQueue,
  createQueue,
  listQueues,
  moveInQueue,
  removeFromQueue,
  runQueue,
  type Placing,
} from '../../operations/queues.js';
import { queueListSchema, queueSchema, queueValidationSchema, type QueueView } from '../../operations/views/queue.js';
import { tool, type Call } from '../tool.js';
import { lines, queuedPlanLine } from '../words.js';
import { flag, givesJob, idempotency_key, optionalText, planOf, text } from './parts.js';

const queueText = ({ queue_name, state, held_by, plans }: QueueView): string =>
  lines(`Queue ${queue_name}: ${state}${held_by ? ` (${held_by})` : ''}`, ...plans.map(queuedPlanLine));

const rest = (): string => '`signalbox queue --json` gives all.';
const givesQueue = { output: queueSchema, say: queueText, rest };

const placing = { plan_name: text, to: optionalText, front: flag, before: optionalText, after: optionalText };

function placed(
  call: Call,
  { plan_name, before, after, ...place }: z.output<z.ZodObject<typeof placing>>,
): [Context, string, Placing] {
  const beside = { before: before && planOf(call, before), after: after && planOf(call, after) };
  return [call.context, planOf(call, plan_name), { ...place, ...beside }];
}

export const QUEUE_TOOLS = [
  tool({
    name: 'queue_list',
    description: 'Every queue, with its plans in run order.',
    effect: 'reads',
    input: {},
    output: queueListSchema,
    run: (_, { context }) => listQueues(context),
    say: ({ queues, damaged }) => lines(...queues.map(queueText), ...damaged.map(({ message }) => message)),
    rest,
  }),
  tool({
    name: 'queue_create',
    description: 'Make a queue. The one named default always exists.',
    effect: 'starts',
    input: { queue: text },
    ...givesQueue,
    run: ({ queue }, { context }) => createQueue(context, queue),
  }),
  tool({
    name: 'queue_add',
    description: 'Queue a plan: at the back of the queue `to` (default), unless front, before or after places it.',
    effect: 'starts',
    input: placing,
    ...givesQueue,
    run: (args, call) => addToQueue(...placed(call, args)),
  }),
  tool({
    name: 'queue_move',
    description: 'Move a queued plan within its queue or to another. A running plan cannot move.',
    effect: 'repeats',
    input: placing,
    ...givesQueue,
    run: (args, call) => moveInQueue(...placed(call, args)),
  }),
  tool({
    name: 'queue_remove',
    description: 'Take a plan out of its queue. Its file and its work stay.',
    effect: 'stops',
    input: { plan_name: text },
    ...givesQueue,
    run: ({ plan_name }, call) => removeFromQueue(call.context, planOf(call, plan_name)),
  }),
  tool({
    name: 'queue_validate',
    description: 'Check the plans of one queue or of all, their order and their overlaps.',
    effect: 'reads',
    input: { queue: optionalText },
    output: queueValidationSchema,
    run: ({ queue }, { context, mode, operations }) => operations.validateQueues(context, { queue, mode }),
    rest: () => '`signalbox queue validate --json` gives all.',
  }),
  tool({
    name: 'queue_run',
    description:
      "Run a queue's plans in order. It stops at a plan that does not finish, unless non_blocking. The job is accepted, not done.",
    effect: 'starts',
    input: { queue: optionalText, non_blocking: flag, parallel: z.int().min(1).optional(), idempotency_key },
    ...givesJob,
    run: ({ queue, non_blocking: nonBlocking, parallel }, { context, mode }) =>
      runQueue(context, { queue, nonBlocking, parallel, mode }),
  }),
];
