import { readFileSync } from 'node:fs';
import { format, parse, relative } from 'node:path';
import { byPerson, commandLine, runPlanMove, type Move } from '../../machines/moves.js';
import { planMoves } from '../../machines/plan/next.js';
import { nodeStatus } from '../../machines/plan/schedule.js';
import { stateName } from '../../machines/states.js';
import { taskIs } from '../../machines/task/outcome.js';
import { failedSearches } from '../../machines/task/rules/stall.js';
import { readPlan } from '../plans/locate.js';
import { hasHint, replaceHint } from '../plans/replace-hint.js';
import { request } from '../supervisor/process/socket-client.js';
import { Refusal } from '../system/errors.js';
import { rewriteFile } from '../system/files.js';
import { shellQuote } from '../system/text.js';
import type { Remedy } from '../work/judge/heal.js';
import type { Context } from './context.js';
import { recordsOf } from './next.js';
import { findPlan, storedPlan } from './plans.js';
import { load } from './records.js';
import { allRedacted } from './redacted.js';
import { frozenPlan, refreeze } from './rerun.js';
import type { Correction, FailedHint, HealView } from './views/heal.js';

export interface Healing {
  /** Asks a person about one proposal. Without it, the plan is left alone and a proposed copy is written. */
  confirm?: (correction: Correction) => Promise<boolean>;
  onLook?: (failed: FailedHint) => void;
}

/** The byte-order mark and the line endings stay as they are. */
const sourceOf = (path: string): string => readFileSync(path, 'utf8');

const corrected = (source: string, { name, criterion_id, hint, proposed }: Correction): string =>
  replaceHint(source, name, criterion_id, hint, proposed);

function failedHints(context: Context, plan: string): FailedHint[] {
  return (storedPlan(context, plan)?.context.nodes ?? []).flatMap((node) => {
    if (!node.task || !['blocked', 'errored'].includes(nodeStatus(node))) return [];
    const task = load(context, 'task', node.task.taskId).snapshot.context;
    return failedSearches(task).map(({ criterion: criterion_id, hint }) => {
      const criterion = task.version.criteria.find(({ id }) => id === criterion_id)?.text ?? '';
      return { name: node.name, task_id: task.identity.id, criterion_id, criterion, hint };
    });
  });
}

async function remedyFor(context: Context, plan: string, { task_id, criterion_id, hint }: FailedHint): Promise<Remedy> {
  const { setup, caller } = await refreeze(context, frozenPlan(context, plan).setup, {});
  const body = { submitter: caller, setup, taskId: task_id, criterion: criterion_id, hint };
  for (;;) {
    const remedy = await request(context.repository, 'heal', body);
    if (remedy) return remedy;
  }
}

function movesAfter(context: Context, { plan_name, path, proposals, proposed_file }: Omit<HealView, 'next'>): Move[] {
  const plan = storedPlan(context, plan_name);
  const healed = proposals.filter(({ applied }) => applied || proposed_file);
  if (healed.length === 0)
    return plan ? planMoves(plan, recordsOf(context)).filter(({ action }) => action !== 'heal') : [];
  const files = [proposed_file ?? '', path].map((file) => shellQuote(`./${relative(context.cwd, file)}`)).join(' ');
  const escalated = [...new Set(healed.map(({ task_id }) => task_id))].filter((id) =>
    taskIs(stateName(load(context, 'task', id).snapshot.value), 'escalated'),
  );
  return [
    ...(proposed_file
      ? [byPerson('accept', 'Review the proposals; if they are right, take them.', `mv ${files}`)]
      : []),
    ...escalated.map((id) =>
      byPerson('authorize', 'An escalation outlives edits, so close it first.', commandLine('authorize', id, '--halt')),
    ),
    // Left to a person: over MCP, a run after a hint has changed would escalate.
    {
      ...runPlanMove(plan_name, path, 'The healed tasks reopen, and their work is judged before any coder runs.'),
      who: 'person',
      tool: null,
      arguments: {},
    },
  ];
}

/** Proposes a correction for each failed `grep` or `no-grep` hint of a plan. */
export async function heal(context: Context, fileOrName: string, { confirm, onLook }: Healing = {}): Promise<HealView> {
  const { name: plan_name, path } = await findPlan(context, fileOrName);
  frozenPlan(context, plan_name);
  const flaw = readPlan(path).problems.find(({ severity }) => severity === 'error');
  if (flaw) throw new Refusal('invalid_plan', `${path}:${flaw.line}: ${flaw.message}`, flaw.remedy);

  const proposals: Correction[] = [];
  const unhealed: HealView['unhealed'] = [];
  for (const failed of failedHints(context, plan_name)) {
    onLook?.(allRedacted(context, failed));
    const remedy = hasHint(sourceOf(path), failed.name, failed.criterion_id, failed.hint)
      ? await remedyFor(context, plan_name, failed)
      : { none: 'The plan no longer has this hint. Run the plan again.' };
    if ('none' in remedy) {
      unhealed.push({ ...failed, reason: remedy.none });
      continue;
    }
    const correction = { ...failed, proposed: remedy.hint, by: remedy.by, evidence: remedy.evidence, applied: false };
    correction.applied = (await confirm?.(allRedacted(context, correction))) ?? false;
    // It is read again, since it may have been edited while the question was open.
    if (correction.applied) rewriteFile(path, corrected(sourceOf(path), correction));
    proposals.push(correction);
  }

  const { dir, name } = parse(path);
  const proposed_file = !confirm && proposals.length > 0 ? format({ dir, name, ext: '.proposed.md' }) : null;
  if (proposed_file) rewriteFile(proposed_file, proposals.reduce(corrected, sourceOf(path)), path);
  const view = { plan_name, path, ...allRedacted(context, { proposals, unhealed }), proposed_file };
  return { ...view, next: movesAfter(context, view) };
}
