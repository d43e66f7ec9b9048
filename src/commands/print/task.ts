import type { ReviewView, TaskSummary, TaskView } from '../../operations/views/task.js';
import { clip } from '../../system/text.js';
import { criteriaText, deliveryText, haltText, showsFailures } from './outcome.js';
import { costText, count, lines, nextText, paragraphs, section, short, table } from './words.js';

const SPEC_CHARACTERS = 4000;

export function taskTable(tasks: TaskSummary[]): string {
  const rows = tasks.map((task) => [
    task.task_id,
    task.state,
    String(task.attempts),
    task.plan_name ?? '-',
    task.title,
  ]);
  return rows.length > 0 ? table([['TASK', 'STATE', 'ATTEMPTS', 'PLAN', 'TITLE'], ...rows]) : '';
}

/** Each task with the likeliest command that moves it on. */
export function waitingText(tasks: TaskSummary[]): string {
  return lines(
    ...tasks.map(({ task_id, state, title, next }) => {
      const command = next.find((move) => move.command)?.command;
      return lines(`${task_id}  ${state}  ${title}`, command && `    ${command}`);
    }),
  );
}

function heading({
  task_id,
  state,
  title,
  job_id,
  plan_name,
  name,
  attempts,
  cost,
  waiting_until,
}: TaskSummary): string {
  const facts = [
    job_id,
    plan_name && `${name} of plan ${plan_name}`,
    count(attempts, 'attempt'),
    cost.calls && `cost ${costText(cost)}`,
    waiting_until && `until ${waiting_until}`,
  ];
  return `${task_id} ${state}: ${title}\n  ${facts.filter(Boolean).join(' · ')}`;
}

function proposalsText(proposals: TaskView['proposals']): string {
  const worded = proposals.map(
    ({ validator_id, decision, justification }) => `${decision} (${validator_id}): ${justification}`,
  );
  return section('Proposals, which decide nothing', worded.join('\n'));
}

function workerText({ checkpoint, halt, executions }: TaskView): string {
  const { observations = [], inference, next_step } = checkpoint ?? {};
  const leases = executions.map(
    ({ attempt, worker, expires_at, ended }) =>
      `attempt ${attempt}, ${worker ?? 'unnamed'}: ${ended?.replace('_', ' ') ?? `holds it until ${expires_at}`}`,
  );
  return paragraphs(
    section('The worker observed', observations.join('\n')),
    inference && section(`The worker infers (confidence: ${inference.confidence ?? 'unstated'})`, inference.cause),
    !halt?.checkpoint && section("The worker's next step", next_step),
    section('Outside workers', leases.join('\n')),
  );
}

export function taskText(task: TaskView): string {
  const attempts = task.attempt_log.map(({ attempt, ending, commit, failures, folder }) => {
    const failed = failures.length > 0 && `failed ${failures.map(({ validator_id }) => validator_id).join(', ')}`;
    return `${attempt}. ${[ending ?? 'no result', commit && short(commit), failed].filter(Boolean).join(' · ')}\n   ${folder}`;
  });
  return paragraphs(
    heading(task),
    section('Spec', task.spec),
    section('Guidance', task.guidance.join('\n\n')),
    section('Criteria', criteriaText(task.criteria)),
    haltText(task.halt, showsFailures(task.criteria)),
    task.diagnosis &&
      section(`Diagnosis (${task.diagnosis.cause})`, lines(task.diagnosis.explanation, task.diagnosis.guidance)),
    workerText(task),
    proposalsText(task.proposals),
    section('Attempts', attempts.join('\n')),
    section('Versions', table(task.versions.map(({ version, cause, at }) => [`${version}.`, cause, at]))),
    section('Notes', task.notes.join('\n')),
    lines(deliveryText(task.delivery), task.worktree && `Its worktree is ${task.worktree}`),
    task.diff === null ? 'There is no change to show.' : task.diff?.trimEnd(),
    nextText(task.next),
  );
}

export function reviewText(review: ReviewView): string {
  return paragraphs(
    heading(review),
    section('Spec', clip(review.spec, SPEC_CHARACTERS)),
    haltText(review.halt),
    section('Pending review', review.delivery.pending_review.join('\n')),
    review.diff_stat && section(`Change (in full: signalbox task show ${review.task_id} --diff)`, review.diff_stat),
    proposalsText(review.proposals),
  );
}
