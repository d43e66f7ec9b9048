import { commandLine } from '../../../machines/moves.js';
import { reportSchema, sessionSchema } from '../../operations/views/report.js';
import { tool } from '../tool.js';
import { facts, lines, planTaskLine } from '../words.js';
import { fromCursor, offset, optionalText, planOf, taskPages } from './parts.js';

/** The cursor pages through tasks, not runs, so the session's runs are all read at once. */
const MOST_RUNS = 1000;

export const REPORT_TOOL = tool({
  name: 'get_report',
  description:
    "What was asked, what landed, what it cost and what waits for someone: of one plan, or with no plan_name of this connection's jobs.",
  effect: 'reads',
  input: { plan_name: optionalText, cursor: offset },
  output: sessionSchema
    .partial({ session: true, pending_decisions: true, next_cursor: true })
    .extend(reportSchema.pick({ plan_name: true, status: true }).partial().shape),
  async run({ plan_name, cursor }, call) {
    if (plan_name) return fromCursor(await call.operations.getReport(call.context, planOf(call, plan_name)), cursor);
    return fromCursor(
      { ...call.operations.getSession(call.context, undefined, { limit: MOST_RUNS }), next_cursor: null },
      cursor,
    );
  },
  say: ({ plan_name, session, runs, tasks, events, cost }) =>
    lines(
      `${plan_name ? `Plan ${plan_name}` : `Session ${session}`}; cost ${facts(cost)}`,
      ...runs.map(({ job_id, status, title }) => `${job_id} ${status}: ${title}`),
      ...tasks.map(planTaskLine),
      ...events.map(({ task, what }) => `${task}: ${what}`),
    ),
  pages: taskPages,
  rest: ({ plan_name, session = '' }) =>
    `\`${plan_name ? commandLine('report', plan_name) : commandLine('session', 'show', session)}\` gives all.`,
});
