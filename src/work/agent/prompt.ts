import type { Criterion } from '../../../machines/schemas.js';
import { lastCheckpoint, lastJudgement, wasCutOff, type TaskContext } from '../../../machines/task/context.js';
import { redCommand, resultsOf } from '../../../machines/task/rules/judgement.js';
import { objections } from '../../../machines/verdict.js';
import type { FrozenTask } from '../../store/blobs.js';
import type { Lesson } from '../../store/lessons.js';
import { clip, fenced } from '../../system/text.js';

const MOST_FEEDBACK_CHARS = 24_000;

const bullets = (items: string[]): string => items.map((item) => `- ${item}`).join('\n');
const section = (heading: string, ...body: (string | null | undefined | false)[]): string[] =>
  body.some(Boolean)
    ? ([`## ${heading}`, ...body.filter((part) => typeof part === 'string' && part !== '')] as string[])
    : [];

export function describeCriterion({ id, text, hints }: Criterion): string {
  const checks = hints.filter(({ source }) => source !== text).map(({ source }) => ` [${source}]`);
  return `${id}: ${text}${checks.join('')}`;
}

/** The task as judges read it. */
export function specOf({ title, spec, guidance }: FrozenTask): string {
  return [
    spec.includes(title.replace(/…$/, '')) ? [] : title,
    spec,
    guidance.map((text) => `Further guidance: ${text}`),
  ]
    .flat()
    .join('\n\n');
}

/** What the work was faulted for. A check that gave no verdict is no criticism, and is left out. */
export function failuresOf(context: TaskContext): string {
  const judgement = lastJudgement(context);
  const failed = objections(resultsOf(judgement)).filter(({ severity }) => severity !== 'error');
  const share = Math.max(500, Math.floor(MOST_FEEDBACK_CHARS / Math.max(1, failed.length)));
  const parts = failed.map(({ validator_id: id, severity, justification }) => {
    const demand = severity === 'warn' ? 'raised a concern. Undo this unless the task asks for it' : 'failed';
    const onBase =
      id === redCommand(judgement) && judgement?.base
        ? ', as it does without your change. Mend it only if the task asks for that'
        : '';
    return `${id} ${demand}${onBase}:\n${fenced(clip(justification, share))}`;
  });
  return parts.join('\n\n');
}

function history(context: TaskContext): string[] {
  const {
    version,
    work: { saved, conflicts },
    run: { diagnosis },
    delivery: { bounce },
  } = context;
  const checkpoint = lastCheckpoint(context);
  const blockers = checkpoint?.blockers.map(
    ({ what, who_moves, needed }) => `${what} (${who_moves} was asked for: ${needed})`,
  );
  return [
    ...section(
      'Where the work stands',
      saved && 'The worktree already holds the earlier work on this task. Continue from it.',
      wasCutOff(context) && 'The last attempt was cut off before it finished.',
      conflicts.length > 0 &&
        `${version.target} has moved, and the work conflicts with it. ` +
          'Resolve these files, keeping what both sides meant, ' +
          `and leave no conflict markers:\n${bullets(conflicts)}`,
      bounce?.outcome === 'gate_failed' &&
        !lastJudgement(context) &&
        `The work passed alone, but fails together with what has since landed on ${version.target}, ` +
          `which the worktree now has:\n${fenced(bounce.detail)}`,
    ),
    ...section('What failed', failuresOf(context)),
    ...section('Diagnosis', diagnosis?.cause === 'code' && `${diagnosis.explanation}\n\n${diagnosis.guidance}`),
    ...section(
      'Checkpoint',
      checkpoint?.commit && `Candidate commit: ${checkpoint.commit}`,
      blockers && blockers.length > 0 && `Reported as blocking. See whether that is still so:\n${bullets(blockers)}`,
      !!checkpoint?.observations.length && `Observed:\n${bullets(checkpoint.observations)}`,
      checkpoint?.inference && `Inferred, and not verified: ${checkpoint.inference.cause}`,
      checkpoint?.next_step && `Next step: ${checkpoint.next_step}`,
    ),
  ];
}

const RECEIPT = `{"blockers": [{"what": "what you saw", "who_moves": "operator", "needed": \
"what would unblock it"}], "next_step": "where to pick up"}
who_moves is operator (tools, services, credentials), owner (a decision on the spec), \
coordinator (scope or order of tasks) or dependency (other work must land). \
A receipt may also hold "criteria": [{"id", "passed"}], "observations": ["what you saw"], \
and apart from them your "cause" and "confidence" (low, medium, high).`;

function rules({ version, attempt }: TaskContext): string {
  const { receiptRefusal } = attempt.earlier;
  const [place, how] = version.external
    ? ['the worktree that you were given', 'call task_result with this receipt (when nothing blocks you, {} will do)']
    : ['the current folder', 'write this JSON to the file named by $SIGNALBOX_RECEIPT'];
  return `Work in ${place}. Make no branch or stash, and you need not commit: whatever you leave there is captured, \
then checked by the engine, not on your word.
Never ease a criterion or a test, bypass a denial, borrow a credential or invent an approval.
If something outside your reach blocks you, carry on with all that does not depend on it, then ${how} and stop:
${RECEIPT}${receiptRefusal ? `\nIn the last attempt: ${receiptRefusal}` : ''}`;
}

const describeLesson = ({ title, symptom, remedy, files }: Lesson): string =>
  `"${title}" stalled on: ${symptom}\n  ${remedy ? `What helped: ${remedy}\n  ` : ''}Fixed in: ${files.join(', ')}`;

export function coderPrompt(
  task: FrozenTask,
  context: TaskContext,
  { intro, test, lessons }: { intro: string; test: string | null; lessons: Lesson[] },
): string {
  const { protocol } = task.setup;
  const offLimits = [
    ...protocol.protected,
    ...task.frozen,
    ...(task.plan?.file ? [task.plan.file] : []),
    '.signalbox/',
  ];
  const modulePaths = task.module === null ? undefined : protocol.modules[task.module]?.paths;
  return `${[
    ...section('Background', intro),
    ...section('Task', specOf(task), task.skills.length > 0 && `Use these skills: ${task.skills.join(', ')}`),
    ...section(
      'What must hold',
      bullets([
        ...task.criteria.map(describeCriterion),
        ...[protocol.build, test].flatMap((command) => (command ? `\`${command}\` passes` : [])),
      ]),
    ),
    ...section(
      'Scope',
      modulePaths && `Change only: ${modulePaths.join(', ')}`,
      `Do not change: ${offLimits.join(', ')}`,
      task.changesTests && `Existing tests that this task is meant to change: ${task.changesTests.join(', ')}`,
    ),
    ...history(context),
    ...section('Lessons from earlier tasks, which may not apply', bullets(lessons.map(describeLesson))),
    ...section('Rules', rules(context)),
  ].join('\n\n')}\n`;
}
