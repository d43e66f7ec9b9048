import { setup } from 'xstate';
import { haltOfFault } from '../halts.js';
import { audit, tell, type Message } from '../messages.js';
import { namingFor } from '../naming.js';
import type { Tag } from '../tags.js';
import type { PlanContext, PlanEvent } from './context.js';
import { takeFindings } from './findings.js';
import {
  allComplete,
  allInCargo,
  allOnBase,
  deliveredTasks,
  hasFailure,
  hasTask,
  integrate,
  isBusy,
  keepAccount,
  newRun,
  resume,
  takeReport,
  toStart,
} from './rules.js';
import { deliversTo, firstUnsigned, hasIntegrationBranch, whyNotRunnable } from './targets.js';

export type PlanEffect = 'open' | 'confirm' | 'publish';

const { when, act, take } = namingFor<PlanContext, PlanEvent>();

/** The names that `chart.ts` is written in. */
export const planSetup = setup({
  // eslint-disable-next-line @typescript-eslint/no-unnecessary-type-assertion -- XState infers its types from it
  types: {} as {
    context: PlanContext;
    input: PlanContext;
    events: PlanEvent;
    emitted: Message;
    meta: { effect: PlanEffect };
    tags: Tag;
  },
  guards: {
    mayRun: when(
      'The run drops no escalated task, and leaves no finished task behind on another branch.',
      (plan, event) => event.type === 'run' && whyNotRunnable(plan, event) === null,
    ),
    deliversHere: when(
      "The task is in the plan, and its run delivers to the plan's target.",
      (plan, event) => event.type === 'carry_on' && hasTask(plan, event.taskId) && deliversTo(plan, event.destination),
    ),
    mayLand: when(
      'It has an integration branch, and a person has signed all on it that needs a review.',
      (plan, event) => event.type === 'land' && hasIntegrationBranch(plan) && !firstUnsigned(plan, event.unsigned),
    ),
    behindBase: when(
      'The base has commits that the integration branch lacks, or that branch has some that must go.',
      (_, event) => event.type === 'opened' && event.update !== null,
    ),
    quiet: when('None of its tasks is running.', (plan) => !isBusy(plan)),
    nothingLeftToRun: when('No task is running or can start.', (plan) => !isBusy(plan) && toStart(plan).length === 0),
    allOnBase: when('Every task is on the base.', allOnBase),
    somethingUndone: when(
      "A task's work is no longer on the target, or one of its criteria fails there.",
      (_, event) => event.type === 'confirmed' && event.removed.length + event.undone.length > 0,
    ),
    broughtAlong: when(
      'Its last task has reached the base with another plan of the same branch.',
      (plan, event) => event.type === 'task.reported' && allOnBase(plan),
    ),
    allComplete: when('Every task is on the target.', allComplete),
    hasFailure: when('A task is blocked or errored, or never ran.', hasFailure),
    allInCargo: when('Every task is complete, and was on the branch when it boarded.', allInCargo),
    foundOnBase: when(
      'Someone has merged the integration branch into the base.',
      (_, event) => event.type === 'published' && event.delivery.outcome === 'merged',
    ),
  },
  actions: {
    ignore: act(() => ({})),
    resume: take('run', resume),
    newRun: take(['carry_on', 'land'], (plan, { jobId }) => ({ set: newRun(plan, jobId) })),
    noteBase: take('opened', ({ since }, { baseTip }) => ({ set: { since: since ?? baseTip } })),
    takeReport: take(['task.started', 'task.reported'], (plan, { type, name, report }) =>
      takeReport(plan, name, report, type === 'task.started'),
    ),
    startTasks: act((plan) => {
      const names = toStart(plan);
      return { say: names.length > 0 ? [{ type: 'start_tasks', plan: plan.name, names }] : [] };
    }),
    cancelTasks: act(({ nodes }) => ({
      say: nodes.flatMap(({ task }) => (task?.busy ? tell('task', task.taskId, { type: 'cancel' }) : [])),
    })),
    loadUpdate: take('opened', (_, { update }) => ({ set: { cargo: update && { member: update, tasks: [] } } })),
    loadBranch: take('land', (plan, { member, tasks }) => ({
      set: { cargo: { member, tasks: [...new Set([...deliveredTasks(plan), ...tasks])] } },
    })),
    board: act(({ cargo, version }, _, branch: 'base' | 'target') => ({
      say: cargo && version ? [tell('train', version[branch], { type: 'board', member: cargo.member })] : [],
    })),
    leaveTrain: act(({ name, version }, _, branch: 'base' | 'target') => ({
      say: version ? [tell('train', version[branch], { type: 'withdraw', id: name })] : [],
    })),
    takeFindings: take('confirmed', takeFindings),
    noteDelivery: take('published', (_, { delivery }) => ({ set: { delivery } })),
    integrateAll: act((plan) => ({ say: integrate(deliveredTasks(plan)) })),
    integrateCargo: take('landed', ({ cargo, nodes }, { landing }) => ({
      set: {
        delivery: { outcome: 'merged', commit: landing.commit, url: null },
        // The train has just run their criteria.
        nodes: nodes.map((node) => ({ ...node, undone: undefined })),
      },
      say: integrate(cargo?.tasks ?? [], landing.replayed),
    })),
    noteBounce: take('bounced', (_, { bounce }) => ({ set: { bounce }, say: [audit('plan_unmerged', { ...bounce })] })),
    noteFault: take('fault', (_, { fault }) => ({ set: { halt: haltOfFault(fault, 'pre') } })),
    keepAccount: take('account', keepAccount),
  },
});
