import { commandLine } from '../../../machines/moves.js';
import { proposalSchema } from '../../../machines/task/parts.js';
import { proposeDecision } from '../../operations/control.js';
import { getTask } from '../../operations/tasks.js';
import { proposedSchema, taskSchema } from '../../operations/views/task.js';
import { validationSchema } from '../../operations/views/validation.js';
import { Refusal } from '../../system/errors.js';
import { portion } from '../fit.js';
import { tool } from '../tool.js';
import { within } from '../waiting.js';
import { facts, haltText, lines, objectionsText } from '../words.js';
import { checks, flag, givesJob, idempotency_key, offset, optionalText, text } from './parts.js';

/** Below the usual limit, because the last request to the supervisor may take ten seconds more. */
const VALIDATE_SECONDS = 35;
const MOST_JUSTIFICATION = 10_000;

export const TASK_TOOLS = [
  tool({
    name: 'validate_task',
    description:
      "Ask the protocol's pre validators about a spec; no coder runs. Optional: dispatch_task asks them too, and reuses these verdicts.",
    effect: 'reads',
    input: { task_spec: text, module: optionalText },
    output: validationSchema,
    run: ({ task_spec: spec, module }, call) =>
      within(call, VALIDATE_SECONDS, (signal) => {
        const onWait = (): void => call.progress('The validators are at work.');
        return call.operations.validate(
          call.context,
          { phase: 'pre', spec, module, mode: call.mode },
          { signal, onWait },
        );
      }),
    say: ({ status, checked, validator_results, halt }) =>
      lines(
        `The spec: ${status}.`,
        objectionsText(validator_results),
        !checked && (halt?.hint ?? 'The protocol has no pre validator, so nothing judged it.'),
      ),
  }),
  tool({
    name: 'dispatch_task',
    description:
      'Start one task: a coder works in its own worktree, and the gates judge the result. ' +
      'The job that comes back is accepted, not done. ' +
      'Sent again with the same idempotency_key, it starts no second job.',
    effect: 'starts',
    input: {
      task_spec: text.describe('All that the coder must know.'),
      checks,
      changes_tests: text.array().optional().describe('Globs of existing tests that it is meant to change.'),
      module: optionalText,
      model: optionalText,
      idempotency_key,
    },
    ...givesJob,
    run: ({ task_spec: spec, checks, changes_tests: changesTests, module, model }, { context, mode, operations }) =>
      operations.runTask(context, { spec, checks, changesTests, module, model, mode }),
  }),
  tool({
    name: 'get_task',
    description: "A task's spec, halt, attempts and diagnosis. Read it before a retry. cursor continues the diff.",
    effect: 'reads',
    input: { task_id: text, diff: flag, cursor: offset },
    output: taskSchema.extend({ next_cursor: text.nullable() }),
    async run({ task_id, diff, cursor }, { context }) {
      const task = await getTask(context, task_id, { diff: diff ?? cursor !== undefined });
      const change = task.diff;
      if (!change) return { ...task, next_cursor: null };
      const start = Number(cursor ?? 0);
      // Half of a surrogate pair is not valid text.
      const { text } = portion((size) => ({ text: change.slice(start, start + size).replace(/[\ud800-\udbff]$/, '') }));
      const end = start + text.length;
      return { ...task, diff: text, next_cursor: end < change.length ? String(end) : null };
    },
    whole: 'diff',
    say: ({ task_id, state, title, halt, spec, guidance, attempts, delivery, diagnosis, checkpoint, diff }) =>
      lines(
        `${task_id} ${state}: ${title}`,
        haltText(halt),
        facts({ spec, guidance, attempts, delivery, diagnosis, checkpoint }),
        diff,
      ),
    rest: ({ task_id }) => `\`${commandLine('task', 'show', task_id, '--diff', '--json')}\` gives all.`,
  }),
  tool({
    name: 'retry_job',
    description:
      'Run a task again with its work kept; give job_id or task_id. ' +
      'After a blocker, add guidance (append_spec) or replace the spec (revised_spec). ' +
      'fresh_start archives the work first. ' +
      'Refused while a person must decide, and when retries keep ending alike.',
    effect: 'starts',
    input: {
      job_id: optionalText,
      task_id: optionalText,
      append_spec: optionalText,
      revised_spec: optionalText,
      fresh_start: flag,
      idempotency_key,
    },
    ...givesJob,
    run({ job_id, task_id, append_spec, revised_spec, fresh_start }, { context, operations }) {
      const request = { guidance: append_spec, replaceSpec: revised_spec, freshStart: fresh_start };
      if (job_id && !task_id) return operations.retryJob(context, job_id, request);
      if (task_id && !job_id) return operations.retryTask(context, task_id, request);
      throw new Refusal('usage', 'A retry is of one job or one task.', 'Give either job_id or task_id.');
    },
  }),
  tool({
    name: 'propose_adjudicate',
    description:
      'Recommend a decision on an escalated task. ' +
      'It changes nothing: a person decides, with the command that comes back. Refused for a blocker.',
    effect: 'starts',
    input: { task_id: text, ...proposalSchema.shape, justification: text.max(MOST_JUSTIFICATION) },
    output: proposedSchema,
    run: ({ task_id, justification, ...proposal }, { context, operations }) =>
      proposeDecision(context, task_id, {
        ...proposal,
        justification: operations.cleanText(justification, 'justification'),
      }),
    say: ({ task_id, command }) => `Noted. ${task_id} stays halted until a person runs \`${command}\` in a terminal.`,
  }),
];
