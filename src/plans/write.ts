import { Refusal } from '../system/errors.js';
import { plain } from '../system/text.js';
import { bracketed } from './brackets.js';
import { parseHint } from './hints.js';
import { proseOf, rawLines, trimBlank, wrapVerbatim, type Line } from './markdown.js';
import { KEYS } from './metadata.js';
import { assertName } from './names.js';
import type { TaskOutline } from './outline.js';
import { parsePlan, readOutline } from './parse.js';

export interface TaskDraft {
  task_id: string;
  spec: string;
  /** Hints without their brackets. Each becomes a criterion. */
  checks?: string[];
  /** Those of `checks` that are marked `[once]`. */
  once?: string[];
  wave?: number;
  depends_on?: string[];
  module?: string;
}

const MAX_TITLE = 72;

/** The text as it is, if the parser reads it back unchanged. Otherwise, as when it holds a heading, in a verbatim fence. */
function embed(text: string): string {
  const { plan, problems } = parsePlan(`# T\n\n${text}\n\n## Task: a\n### Description\n\n${text}\n\n## Task: b — B`);
  const survives = problems.length === 0 && plan.intro === text && plan.tasks[0]?.description === text;
  return survives && !/[\0\p{Surrogate}]/u.test(text) ? text : wrapVerbatim(text);
}

function titleFor(spec: string): string {
  const first = plain(
    spec
      .trim()
      .split(/[\r\n]/, 1)[0]!
      .slice(0, 1000),
  );
  const chars = [...first.replaceAll(/[\s\p{Surrogate}]+/gu, ' ').replaceAll(/^[# ]+|[# ]+$/g, '')];
  return chars.length > MAX_TITLE ? `${chars.slice(0, MAX_TITLE - 1).join('')}…` : chars.join('');
}

function assertTask({ task_id, spec, checks, once, wave, depends_on, module }: TaskDraft): void {
  for (const name of [task_id, ...(depends_on ?? [])]) assertName('task', name);
  checks?.forEach(parseHint);
  const unknown = once?.find((check) => !checks?.includes(check));
  if (unknown !== undefined) {
    const message = `${JSON.stringify(unknown)} is in once, but not in checks.`;
    throw new Refusal('bad_task', message, 'Give it in both, with the same text.');
  }
  if (spec.trim() === '') throw new Refusal('bad_task', `Task "${task_id}" has no spec.`, 'Say what must be done.');
  if (wave !== undefined && KEYS.wave.read(String(wave)) === undefined) {
    throw new Refusal('bad_task', `${wave} cannot be a wave.`, 'Give a whole number.');
  }
  if (module !== undefined && !/^[\w.@/-]+$/.test(module)) {
    throw new Refusal('bad_task', `${JSON.stringify(module)} cannot be a module.`, 'Name a module of the protocol.');
  }
}

const typed = (lines: Line[] = []): string[] => trimBlank(lines).map(({ text }) => text);
const section = (name: string, lines: string[]): string[] =>
  lines.length > 0 ? ['', `### ${name}`, '', ...lines] : [];

/** A task's Markdown. What `task` leaves out is kept from `old`, so that a new spec alone does not remove the checks. */
function taskBlock(task: TaskDraft, old?: TaskOutline): string {
  assertTask(task);
  const given = {
    dependsOn: task.depends_on && `[${task.depends_on.join(', ')}]`,
    wave: task.wave,
    module: task.module,
  };
  const fields = (['dependsOn', 'wave', 'module'] as const).filter((field) => given[field] !== undefined);
  const kept = old?.metadata.filter((entry) => !fields.some((field) => field === entry.field)) ?? [];
  const title = old?.title && old.title !== titleFor(proseOf(old.description)) ? old.title : titleFor(task.spec);
  const criterion = (check: string): string =>
    `- [ ] ${bracketed(check)}${task.once?.includes(check) ? ' [once]' : ''}`;
  return [
    `## Task: ${task.task_id}${title && ` — ${title}`}`,
    ...kept.map(({ line }) => line.text),
    ...fields.map((field) => `**${KEYS[field].key}**: ${given[field]}`),
    ...section('Requirements', task.checks ? [] : typed(old?.requirements)),
    ...section('Description', [embed(task.spec)]),
    ...section('Acceptance Criteria', task.checks?.map(criterion) ?? typed(old?.criteria)),
    '',
  ].join('\n');
}

/** The text of a new plan. `parsePlan` gives back the intent, each spec and each check exactly. */
export function newPlanSource({
  name,
  intent,
  tasks = [],
}: {
  name: string;
  intent: string;
  tasks?: TaskDraft[];
}): string {
  assertName('plan', name);
  return [`# PRD: ${name}\n`, `${embed(intent)}\n`, ...tasks.map((task) => taskBlock(task))].join('\n');
}

/** Adds a task at the end, or rewrites the one of that id. The rest of the file keeps its bytes. */
export function upsertTask(source: string, task: TaskDraft): string {
  const named = (text: string): TaskOutline | undefined =>
    readOutline(text, []).tasks.find(({ name }) => name === task.task_id);
  const old = named(source);
  const ending = source.includes('\r\n') ? '\r\n' : '\n';
  const block = taskBlock(task, old).replaceAll('\n', ending);
  const lines = rawLines(source);
  const before = old
    ? lines.slice(0, old.heading.number - 1).join('')
    : source + ending.repeat(/\n$/.test(source) ? 1 : 2);
  const after = old ? lines.slice(old.end).join('') : '';
  const result = before + block + (after && ending + after);
  if (named(result)) return result;
  const hint = 'Run `signalbox plan validate` on it: it is over a limit, or has a code fence that is never closed.';
  throw new Refusal('bad_plan', `Task "${task.task_id}" cannot be written into this plan.`, hint);
}
