import * as z from 'zod';
import { byTool, type Move } from '../../../machines/moves.js';
import { TASK_STATUSES } from '../../../machines/schemas.js';
import { recordAccount } from '../../operations/control.js';
import { getPlan, validatePlan } from '../../operations/plans.js';
import {
  planSchema,
  planValidationSchema,
  type PlanValidationView,
  type PlanView,
} from '../../operations/views/plan.js';
import { problemLine } from '../../plans/plan.js';
import { tool } from '../tool.js';
import { watchJob, MOST_WAIT_SECONDS } from '../waiting.js';
import { facts, haltText, lines, planTaskLine } from '../words.js';
import {
  checks,
  flag,
  fromCursor,
  givesJob,
  idempotency_key,
  offset,
  optionalText,
  planOf,
  taskPages,
  text,
} from './parts.js';

const MOST_NOTES = 10_000;

/** Makes `run_plan` moves name the plan as the client did. A plan outside the plans folder needs its path until it has run. */
function asNamed<View extends { next: Move[] }>(view: View, plan_name: string): View {
  const next = view.next.map((move) => (move.tool === 'run_plan' ? { ...move, arguments: { plan_name } } : move));
  return { ...view, next };
}

/** Gives an invalid plan a next move too: to edit it. */
function advised(view: PlanValidationView, plan_name: string): PlanValidationView {
  if (view.valid) return asNamed(view, plan_name);
  const why = view.task_count === 0 ? 'Add its first task.' : 'Rewrite the tasks that have problems.';
  return { ...view, next: [byTool('edit', why, null, 'generate_spec', { plan_name })] };
}

const planTask = {
  task_id: text.describe('A name that you choose.'),
  spec: text,
  checks,
  once: z.array(text).optional().describe('The checks that later tasks may undo.'),
  wave: z.int().min(0).optional(),
  depends_on: z.array(text).optional(),
  module: optionalText,
};

const givesValidation = {
  output: planValidationSchema,
  say: ({ plan_name, path, valid, task_count, problems }: PlanValidationView): string =>
    lines(
      `${plan_name} (${path}, tasks: ${task_count}) ${valid ? 'can' : 'cannot'} run.`,
      ...problems.map(problemLine),
    ),
  rest: (): string => 'Correct these problems, then validate again.',
};

const planText = ({ plan_name, status, job_id, counts, halt, tasks }: PlanView): string =>
  lines(
    `${plan_name}: ${status ? `${status} (${job_id})` : 'never run'} ${facts(counts)}`,
    haltText(halt),
    ...tasks.map(planTaskLine),
  );

const givesPlan = {
  output: planSchema,
  pages: taskPages,
  rest: (): string => 'get_plan takes the cursor, and get_task shows one task.',
};

export const PLAN_TOOLS = [
  tool({
    name: 'propose_plan',
    description:
      'Write a new plan as Markdown in .signalbox/plans; nothing runs. intent goes to every coder. ' +
      'A task starts once those in its depends_on, or else those of earlier waves, have landed.',
    effect: 'repeats',
    input: { intent: text, plan_name: text, tasks: z.array(z.strictObject(planTask)).optional() },
    ...givesValidation,
    run: async ({ plan_name: name, ...plan }, { context, mode, operations }) =>
      advised(await operations.proposePlan(context, { name, ...plan }, mode), name),
  }),
  tool({
    name: 'generate_spec',
    description:
      'Add a task to a plan, or rewrite one; what you leave out is kept. ' +
      'Changing a check that has blocked the task makes its next run escalate to a person.',
    effect: 'stops',
    input: { plan_name: text, ...planTask },
    ...givesValidation,
    run: async ({ plan_name, ...task }, call) =>
      advised(await call.operations.writePlanTask(call.context, planOf(call, plan_name), task, call.mode), plan_name),
  }),
  tool({
    name: 'validate_plan',
    description: "Find all of a plan's problems. plan_name may also be the path of a Markdown file in the repository.",
    effect: 'reads',
    input: { plan_name: text },
    ...givesValidation,
    run: async ({ plan_name }, call) =>
      advised(await validatePlan(call.context, planOf(call, plan_name), call.mode), plan_name),
  }),
  tool({
    name: 'get_plan',
    description: 'A plan with the status of each task.',
    effect: 'reads',
    input: { plan_name: text, cursor: offset },
    ...givesPlan,
    run: async ({ plan_name, cursor }, call) =>
      fromCursor(asNamed(await getPlan(call.context, planOf(call, plan_name)), plan_name), cursor),
    say: planText,
  }),
  tool({
    name: 'run_plan',
    description:
      'Validate a plan, then start or resume it: done tasks stay done, and blocked ones run only if edited. ' +
      'The job is accepted, not done. wait follows it as watch_job does.',
    effect: 'starts',
    input: { plan_name: text, wait: flag, idempotency_key },
    ...givesJob,
    async run({ plan_name, wait }, call) {
      const job = await call.operations.runPlan(call.context, { plan: planOf(call, plan_name), mode: call.mode });
      return wait ? watchJob(call, job.job_id, MOST_WAIT_SECONDS) : job;
    },
  }),
  tool({
    name: 'record_task_status',
    description:
      "Note someone's account of a plan's task, marked unjudged. It cannot complete a task or release its dependents; only the gates can.",
    effect: 'repeats',
    input: {
      plan_name: text,
      task_id: text,
      status: z.enum(TASK_STATUSES),
      who: text.trim().min(1).max(200),
      notes: text.max(MOST_NOTES).optional(),
    },
    ...givesPlan,
    run: ({ plan_name, task_id: task, notes = null, ...account }, call) =>
      recordAccount(call.context, planOf(call, plan_name), { ...account, task, notes }),
    say: (plan) =>
      lines(
        'Noted as unjudged. It changed no status and released no dependent: only the gates complete a task. ' +
          'To have work done by hand judged, call retry_job with its task_id, or run_plan if it has not run.',
        planText(plan),
      ),
  }),
];
