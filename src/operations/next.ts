import type { PlanContext } from '../../machines/plan/context.js';
import { nodeStatus } from '../../machines/plan/schedule.js';
import { stateName, type Snapshot } from '../../machines/step.js';
import { currentJob } from '../../machines/task/context.js';
import { acceptedMoves } from '../../machines/task/moves.js';
import { failedSearches } from '../../machines/task/rules/stall.js';
import { readDocument } from '../store/documents.js';
import type { Refusal } from '../system/errors.js';
import { shellQuote } from '../system/text.js';
import type { Context } from './context.js';
import { load, orDamaged } from './records.js';
import type { Move, RefusalView } from './views/parts.js';

const MOST_TASKS_ADVISED = 10;

export const commandLine = (...words: string[]): string => ['signalbox', ...words].map(shellQuote).join(' ');

export function byPerson(action: string, why: string, command: string | null): Move {
  return { action, who: 'person', why, command, tool: null, arguments: {} };
}

export function byTool(
  action: string,
  why: string,
  command: string | null,
  tool: string,
  args: Move['arguments'],
): Move {
  return { action, who: 'orchestrator', why, command, tool, arguments: args };
}

export function whileOpen(job_id: string): Move[] {
  return [
    byTool('wait', 'The job has not ended yet.', commandLine('job', 'wait', job_id), 'watch_job', { job_id }),
    byTool('cancel', 'Stop it; partial work is kept.', commandLine('job', 'cancel', job_id), 'cancel_job', { job_id }),
  ];
}

export function followJob(job_id: string): Move {
  const command = commandLine('job', 'status', job_id);
  return byTool('follow', 'A newer job carries this work on.', command, 'get_job_status', { job_id });
}

export function runPlanMove(plan_name: string, path: string | null, why: string): Move {
  return byTool('run_plan', why, commandLine('run', '--plan', path ?? plan_name), 'run_plan', { plan_name });
}

function mergeMove(branch: string, base: string): Move {
  return byPerson('merge', `Or merge it by hand, with ${base} checked out.`, `git merge ${shellQuote(branch)}`);
}

function retryMove({ value, context: { id, halt, diagnosis, work } }: Snapshot<'task'>): Move {
  const state = stateName(value);
  const command = commandLine('run', '--retry', id);
  const retry = (why: string, guidance = ''): Move =>
    byTool('retry', why, command + guidance, 'retry_job', { task_id: id });
  if (state === 'halted.blocker' && diagnosis?.cause === 'spec')
    return retry('The diagnosis faults the spec: correct it (revised_spec).', " --replace-spec '<corrected spec>'");
  if (state === 'halted.blocker' || state === 'done.no_changes')
    return retry('Try again, with guidance on what to do differently.', " '<guidance>'");
  if (state === 'done.kept') return retry('Have the coder change the work first.', " '<guidance>'");
  if (state === 'cancelled') return retry('Carry on from its partial work.');
  if (state === 'unmerged.checkout_dirty') return retry('Commit or move the local changes, then deliver it again.');
  if (halt?.reason === 'worker_blocked') return retry('Once the worker has what it needs, resume from its checkpoint.');
  const kept = work ? '; its work is kept' : '';
  if (halt?.halt_type === 'internal_error') return retry(`Try again${kept}.`);
  return retry(halt ? `Repair the cause, then try again${kept}.` : 'Deliver it again, through the gates.');
}

function word(task: Snapshot<'task'>, action: ReturnType<typeof acceptedMoves>[number]): Move[] {
  const { id, halt, version, work } = task.context;
  switch (action) {
    case 'authorize':
      return [
        byPerson(
          action,
          halt?.reason === 'worker_blocked'
            ? 'Once the worker has what it needs, let it resume from its checkpoint.'
            : 'Review the work in a terminal and decide.',
          commandLine('authorize', id),
        ),
      ];
    case 'propose': {
      const concern = halt?.validator_results.find(({ severity }) => severity !== 'pass');
      const why = 'Recommend a decision to the person. It changes nothing.';
      return [
        byTool(action, why, null, 'propose_adjudicate', {
          task_id: id,
          validator_id: concern?.validator_id ?? halt?.reason,
        }),
      ];
    }
    case 'land':
      return [
        byPerson(action, `Test it on the tip of ${version.base} and land it.`, commandLine('land', id)),
        ...(work ? [mergeMove(work.branch, version.base)] : []),
      ];
    case 'retry':
      return [retryMove(task)];
    case 'replace_spec': {
      const command = commandLine('run', '--retry', id, '--replace-spec', '<corrected spec>');
      const why = 'Retries keep ending in the same halt, so the next needs a corrected spec (revised_spec).';
      return [byTool(action, why, command, 'retry_job', { task_id: id })];
    }
    case 'claim':
      return [
        {
          ...byTool(action, 'It is on offer, and waits for claim_task over MCP.', null, 'claim_task', { task_id: id }),
          who: 'worker',
        },
      ];
    case 'revoke':
      return [byPerson(action, 'Take it from its worker and offer it again.', commandLine('task', 'revoke', id))];
    case 'cancel':
      return whileOpen(currentJob(task.context));
    case 'abandon':
      return [byPerson(action, 'Give the task up, with its unlanded work.', commandLine('task', 'abandon', id))];
  }
}

/** What the task's machine accepts now, in words, after whatever a worker said must happen first. */
export function taskMoves(task: Snapshot<'task'>): Move[] {
  const { halt, plan, work, version, id, diagnosis } = task.context;
  const state = stateName(task.value);
  if (state === 'stopping') return whileOpen(currentJob(task.context)).slice(0, 1);
  const accepted = acceptedMoves(task, Date.now());
  const blockers = (state.startsWith('halted.') && halt?.blockers) || [];
  const moves = [
    ...blockers.map(({ what, who_moves, needed }) => ({
      ...byPerson('unblock', `${needed} (blocked by: ${what})`, null),
      who: who_moves,
    })),
    ...accepted.filter((action) => action !== 'abandon').flatMap((action) => word(task, action)),
  ];
  if (state.startsWith('unmerged.') && work && !accepted.includes('land'))
    moves.push(mergeMove(work.branch, version.target));
  if (plan && state === 'done.kept') {
    const why = `It lands with the plan ${plan.name}: see what that waits for.`;
    moves.push(byTool('follow', why, commandLine('plan', 'status', plan.name), 'get_plan', { plan_name: plan.name }));
  }
  if (state === 'done.in_checkout')
    moves.push(byPerson('commit', `Review and commit the edits of ${id}.`, 'git status'));
  if (plan && state === 'halted.blocker' && failedSearches(task.context).length > 0) {
    const heal = byPerson('heal', 'A grep hint failed, and may itself be wrong.', commandLine('heal', plan.name));
    moves.splice(diagnosis?.cause === 'hint' ? 0 : moves.length, 0, heal);
  }
  return accepted.includes('abandon') ? [...moves, ...word(task, 'abandon')] : moves;
}

/** What moves a plan's blocked, errored and unmerged tasks on. */
export function parkedMoves(context: Context, { nodes }: PlanContext): Move[] {
  const parked = nodes.filter((node) => ['blocked', 'errored', 'unmerged'].includes(nodeStatus(node)));
  return parked.slice(0, MOST_TASKS_ADVISED).flatMap(({ name, task }) =>
    // A damaged task is named among the plan's tasks.
    (task ? orDamaged([], task.taskId, () => taskMoves(load(context, 'task', task.taskId).snapshot)).flat() : [])
      .filter(({ action }) => action !== 'abandon')
      .map((move) => ({ ...move, why: `${name}: ${move.why}` })),
  );
}

/** The claims that a running plan waits for. All its tasks have one coder, so the first tells whether to look further. */
function claimMoves(context: Context, { nodes }: PlanContext): Move[] {
  const moves: Move[] = [];
  for (const { name, task } of nodes) {
    const [snapshot] = task?.busy ? orDamaged([], name, () => load(context, 'task', task.taskId).snapshot) : [];
    if (!snapshot) continue;
    if (!snapshot.context.version.external || moves.length === MOST_TASKS_ADVISED) break;
    const claim = taskMoves(snapshot).find(({ action }) => action === 'claim');
    if (claim) moves.push({ ...claim, why: `${name}: ${claim.why}` });
  }
  return moves;
}

export function planMoves(context: Context, { value, context: plan }: Snapshot<'plan'>): Move[] {
  const { name, nodes, version, jobs } = plan;
  const state = stateName(value);
  const jobId = jobs.at(-1);
  if (!jobId || !version) return [runPlanMove(name, null, 'It has never run.')];
  if (state === 'completed') return [];

  const forTasks = parkedMoves(context, plan);
  if (!['stopped', 'unmerged', 'cancelled'].includes(state))
    return [...whileOpen(jobId), ...forTasks, ...claimMoves(context, plan)];

  const moves = forTasks;
  const unfinished = nodes.some((node) => nodeStatus(node) !== 'completed');
  if (unfinished || plan.halt || plan.bounce)
    moves.push(
      runPlanMove(name, version.path, 'Resume it: done tasks stay done, and blocked ones run only if edited.'),
    );
  return [...moves, ...landingMoves(plan)];
}

/** What brings a plan's integration branch to the base. A person signs what nothing checked before anyone may. */
export function landingMoves({ name, nodes, version, delivery }: PlanContext): Move[] {
  const unlanded = nodes.filter((node) => nodeStatus(node) === 'completed' && !node.task?.landed);
  if (!version || version.target === version.base || unlanded.length === 0 || delivery?.outcome === 'merged') return [];
  const reviews = unlanded.flatMap(({ name: taskName, task }) => {
    const why = `${taskName}: Review and sign it; until then the plan cannot land.`;
    return task?.pendingReview.length ? byPerson('authorize', why, commandLine('authorize', task.taskId)) : [];
  });
  if (reviews.length > 0) return reviews.slice(0, MOST_TASKS_ADVISED);
  const why = `Test its completed tasks on the tip of ${version.base} and land them.`;
  return [byPerson('land', why, commandLine('land', name)), mergeMove(version.target, version.base)];
}

/** A refusal as it is shown, with the moves that are accepted instead. */
export function refusalView(context: Context | null, { code, message, hint, about }: Refusal): RefusalView {
  const moves = (): Move[] => {
    if (!context) return [];
    const task = about.task ? readDocument(context.repository.stateDir, 'task', about.task) : null;
    if (task) return taskMoves(task.snapshot);
    const plan = about.plan ? readDocument(context.repository.stateDir, 'plan', about.plan) : null;
    return plan ? planMoves(context, plan.snapshot) : [];
  };
  return { error: { code, message, hint }, next: orDamaged([], '', moves).flat() };
}
