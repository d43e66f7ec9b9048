import type { Move } from '../../../machines/moves.js';
import type { ReportView, SessionView, ReportBody, ReportTask } from '../../operations/views/report.js';
import { block, bullets, codeSpan, grid, heading, inline } from './markdown.js';
import { haltText } from './outcome.js';
import { criteriaTally, planDeliveryText, preflightText, progressText, statusText, troubleText } from './plan.js';
import { costText, count, duration, moreText, paragraphs, short } from './words.js';

const when = (at: string | null): string => (at ? new Date(at).toLocaleString('sv') : '-');

function commitOf({ status, delivery: { commit, branch, outcome } }: ReportTask): string {
  if (status !== 'completed' || !commit) return '-';
  return outcome === 'already_satisfied' ? 'none needed' : `${short(commit)} on ${inline(branch ?? '')}`;
}

function moveText({ who, why, command, tool }: Move): string {
  return `**${who}**: ${inline(why)}${command ? ` ${codeSpan(command)}` : tool ? ` (MCP: ${codeSpan(tool)})` : ''}`;
}

function totals({ tasks, runs, cost }: ReportBody): string {
  const spent = cost.calls > 0 ? `Cost: ${costText(cost)}, for ${count(cost.calls, 'call')}.` : 'No cost was recorded.';
  return `${count(runs.length, 'run')}. Tasks: ${progressText(tasks) || 'none'}. ${spent}`;
}

/** What a plan's report and a session's have in common, with what needs someone first. */
function bodySections(body: ReportBody, label: (task: ReportTask) => string, otherCommits: string[] = []): string {
  const { tasks, runs, events, next, damaged } = body;
  const parked = tasks.flatMap((task) => {
    const trouble = block(troubleText(task));
    return trouble && `### ${label(task)}\n\n${trouble}`;
  });
  const taskRows = tasks.map((task) => [
    label(task),
    inline(statusText(task)),
    String(task.attempts ?? '?'),
    criteriaTally(task),
    duration(task.duration_ms),
    costText(task.cost),
    commitOf(task),
  ]);
  const runRows = runs.map(({ job_id, created_at, status, duration_ms, cost, title }) => [
    ...[job_id, when(created_at), status],
    ...[duration(duration_ms), costText(cost), inline(title)],
  ]);
  const happened = events.map(({ at, task, what }) => `${when(at)} ${inline(task)}: ${what}`);
  const specs = tasks.map((task) =>
    paragraphs(
      `### ${label(task)}: ${inline(task.title)}`,
      block(task.spec),
      bullets(task.criteria.map(({ passed, text }) => `[${passed ? 'x' : ' '}] ${inline(text)}`)),
    ),
  );
  return paragraphs(
    heading('Who must do what', bullets(next.map(moveText))),
    heading(
      'Tasks',
      paragraphs(
        grid(['Task', 'Status', 'Attempts', 'Criteria', 'Time', 'Cost', 'Commit'], taskRows),
        preflightText(tasks),
      ),
    ),
    heading('What is parked, and why', parked.filter(Boolean).join('\n\n')),
    heading('What went on meanwhile', bullets([...happened, ...otherCommits])),
    heading('What ran', grid(['Job', 'Started', 'Status', 'Time', 'Cost', 'Title'], runRows)),
    heading('Damaged records', bullets(damaged.map(({ message }) => inline(message)))),
    heading('What was asked', specs.join('\n\n')),
  );
}

export function reportMarkdown(report: ReportView): string {
  const { plan_name, title, status, intro, halt, delivery, other_commits } = report;
  const others = (other_commits ?? []).map(
    ({ commit, author, subject }) =>
      `${inline(author)} added ${short(commit)} to ${inline(delivery.base ?? '')}: ${inline(subject)}`,
  );
  return paragraphs(
    `# ${inline(title ?? plan_name)}`,
    `Plan ${codeSpan(plan_name)}: **${status ?? 'never run'}**. ${totals(report)}`,
    status !== null && status !== 'running' && inline(planDeliveryText(delivery, report.tasks)),
    block(haltText(halt)),
    bodySections(report, ({ name }) => inline(name), others),
    heading('What every coder was told', block(intro)),
  );
}

export function sessionMarkdown(session: SessionView): string {
  const decisions = session.pending_decisions.map(
    ({ task_id, title, halt }) =>
      `${inline(title)} (${halt?.reason ?? 'pending review'}): ${codeSpan(`signalbox authorize ${task_id}`)}`,
  );
  return paragraphs(
    `# Session ${inline(session.session)}`,
    totals(session),
    moreText(session.next_cursor),
    heading('Pending decisions', bullets(decisions)),
    bodySections(session, ({ plan_name, name }) => inline(plan_name ? `${plan_name}/${name}` : name)),
  );
}
