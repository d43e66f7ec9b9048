// The moves that an answer offers for a plan.
import { byPerson, commandLine, mergeMove, runPlanMove, whileOpen, type Move } from '../moves.js';
import { stateName } from '../states.js';
import { isResting, type Records, type Snapshot } from '../step.js';
import { taskMoves } from '../task/next.js';
import type { PlanContext, PlanNode } from './context.js';
import { MEND_OR_MARK } from './findings.js';
import { planStatus } from './outcome.js';
import { allComplete } from './rules.js';
import { nodeStatus } from './schedule.js';
import { hasIntegrationBranch } from './targets.js';

const MOST_TASKS_ADVISED = 10;

const prefixed = (name: string, moves: Move[]): Move[] =>
  moves.map((move) => ({ ...move, why: `${name}: ${move.why}` }));

function movesOfNode({ name, task }: PlanNode, records: Records): Move[] {
  const snapshot = task && records.read('task', task.taskId);
  return snapshot ? prefixed(name, taskMoves(snapshot, records.now)) : [];
}

/** What moves a plan's blocked, errored and unmerged tasks on. */
export function stoppedTaskMoves({ nodes }: PlanContext, records: Records): Move[] {
  return nodes
    .filter((node) => ['blocked', 'errored', 'unmerged'].includes(nodeStatus(node)))
    .slice(0, MOST_TASKS_ADVISED)
    .flatMap((node) => movesOfNode(node, records))
    .filter(({ action }) => action !== 'abandon');
}

/** The claims that a running plan waits for. All its tasks have one coder, so the first tells whether to look further. */
function claimMoves({ nodes }: PlanContext, records: Records): Move[] {
  const moves: Move[] = [];
  for (const { name, task } of nodes) {
    const snapshot = task?.busy && records.read('task', task.taskId);
    if (!snapshot) continue;
    if (!snapshot.context.version.external || moves.length === MOST_TASKS_ADVISED) break;
    moves.push(...prefixed(name, taskMoves(snapshot, records.now)).filter(({ action }) => action === 'claim'));
  }
  return moves;
}

/** What brings a plan's integration branch to the base. A person signs what nothing checked before anyone may. */
export function landingMoves(plan: PlanContext): Move[] {
  const { name, nodes, version, delivery } = plan;
  const unlanded = nodes.filter((node) => nodeStatus(node) === 'completed' && !node.task?.landed);
  if (!version || !hasIntegrationBranch(plan) || unlanded.length === 0 || delivery?.outcome === 'merged') return [];
  if (plan.halt?.reason === 'criterion_undone') return [];
  const reviews = unlanded.flatMap(({ name: taskName, task }) => {
    const why = `${taskName}: Review and sign it; until then the plan cannot land.`;
    return task?.pendingReview.length ? byPerson('authorize', why, commandLine('authorize', task.taskId)) : [];
  });
  if (reviews.length > 0) return reviews.slice(0, MOST_TASKS_ADVISED);
  const why = `Test its completed tasks on the tip of ${version.base} and land them.`;
  return [byPerson('land', why, commandLine('land', name)), mergeMove(version.target, version.base)];
}

export function planMoves(snapshot: Snapshot<'plan'>, records: Records): Move[] {
  const plan = snapshot.context;
  const { name, version, jobs } = plan;
  const jobId = jobs.at(-1);
  if (!jobId || !version) return [runPlanMove(name, null, 'It has never run.')];
  if (planStatus(stateName(snapshot.value)) === 'completed') return [];

  const forTasks = stoppedTaskMoves(plan, records);
  if (!isResting('plan', snapshot)) return [...whileOpen(jobId), ...forTasks, ...claimMoves(plan, records)];
  const why =
    plan.halt?.reason === 'criterion_undone'
      ? `${MEND_OR_MARK} Done tasks stay done.`
      : 'Resume it: done tasks stay done, and blocked ones run only if edited.';
  const resume = !allComplete(plan) || plan.halt || plan.bounce ? [runPlanMove(name, version.path, why)] : [];
  return [...forTasks, ...resume, ...landingMoves(plan)];
}
