// The moves that an answer offers for a task.
import { byPerson, byTool, commandLine, mergeMove, waitMove, whileOpen, type Move } from '../moves.js';
import { stateName } from '../states.js';
import type { Snapshot } from '../step.js';
import { currentJob } from './context.js';
import { acceptedMoves } from './moves.js';
import { taskIs } from './outcome.js';
import { failedSearches } from './rules/stall.js';

function retryMove({ value, context: task }: Snapshot<'task'>): Move {
  const { id } = task.identity;
  const { halt, diagnosis } = task.run;
  const state = stateName(value);
  const command = commandLine('run', '--retry', id);
  const retry = (why: string, guidance = ''): Move =>
    byTool('retry', why, command + guidance, 'retry_job', { task_id: id });
  if (halt?.halt_type === 'blocker' && diagnosis?.cause === 'spec')
    return retry('The diagnosis faults the spec: correct it (revised_spec).', " --replace-spec '<corrected spec>'");
  if (halt?.halt_type === 'blocker' || state === 'done.no_changes')
    return retry('Try again, with guidance on what to do differently.', " '<guidance>'");
  if (taskIs(state, 'kept')) return retry('Have the coder change the work first.', " '<guidance>'");
  if (state === 'cancelled') return retry('Carry on from its partial work.');
  if (state === 'unmerged.checkout_dirty') return retry('Commit or move the local changes, then deliver it again.');
  if (halt?.reason === 'worker_blocked') return retry('Once the worker has what it needs, resume from its checkpoint.');
  const kept = task.work.saved ? '; its work is kept' : '';
  if (halt?.halt_type === 'internal_error') return retry(`Try again${kept}.`);
  return retry(halt ? `Repair the cause, then try again${kept}.` : 'Deliver it again, through the gates.');
}

function describeMove(task: Snapshot<'task'>, action: ReturnType<typeof acceptedMoves>[number]): Move[] {
  const {
    identity: { id },
    run: { halt },
    work: { saved: work },
    version,
  } = task.context;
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
export function taskMoves(task: Snapshot<'task'>, now: number): Move[] {
  const {
    identity: { id, plan },
    run: { halt, diagnosis },
    work: { saved: work },
    version,
  } = task.context;
  const state = stateName(task.value);
  const accepted = acceptedMoves(task, now);
  // It has been cancelled, and is still stopping.
  if (!taskIs(state, 'resting') && !accepted.includes('cancel')) return [waitMove(currentJob(task.context))];
  const blockers = halt?.blockers ?? [];
  const moves = [
    ...blockers.map(({ what, who_moves, needed }) => ({
      ...byPerson('unblock', `${needed} (blocked by: ${what})`, null),
      who: who_moves,
    })),
    ...accepted.filter((action) => action !== 'abandon').flatMap((action) => describeMove(task, action)),
  ];
  if (taskIs(state, 'bounced') && work && !accepted.includes('land'))
    moves.push(mergeMove(work.branch, version.target));
  if (plan && taskIs(state, 'kept')) {
    const why = `It lands with the plan ${plan.name}: see what that waits for.`;
    moves.push(byTool('follow', why, commandLine('plan', 'status', plan.name), 'get_plan', { plan_name: plan.name }));
  }
  if (state === 'done.in_checkout')
    moves.push(byPerson('commit', `Review and commit the edits of ${id}.`, 'git status'));
  if (plan && halt?.halt_type === 'blocker' && failedSearches(task.context).length > 0) {
    const heal = byPerson('heal', 'A grep hint failed, and may itself be wrong.', commandLine('heal', plan.name));
    moves.splice(diagnosis?.cause === 'hint' ? 0 : moves.length, 0, heal);
  }
  return accepted.includes('abandon') ? [...moves, ...describeMove(task, 'abandon')] : moves;
}
