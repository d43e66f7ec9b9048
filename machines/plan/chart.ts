import { assertEvent, assign, enqueueActions, setup } from 'xstate';
import { haltOfFault } from '../halts.js';
import { apply, audit, tell, type Message } from '../messages.js';
import type { PlanContext, PlanEvent } from './context.js';
import {
  allComplete,
  allInCargo,
  allOnBase,
  deliveredTasks,
  droppedEscalations,
  hasFailure,
  isBusy,
  newRun,
  resume,
  takeReport,
  toStart,
  unsignedReviews,
} from './rules.js';

export type PlanEffect = 'open' | 'publish';

const atRest = {
  tags: 'resting',
  on: {
    run: { guard: 'keepsEscalations', target: 'validating', actions: 'resume' },
    carry_on: { target: 'running', actions: 'newRun' },
    land: { guard: 'mayLand', target: 'landing', actions: ['newRun', 'load'] },
  },
} as const;

const fault = { target: 'draining', actions: 'noteFault' } as const;

const onTrain = {
  bounced: { target: 'unmerged', actions: 'noteBounce' },
  cancel: { actions: 'leaveTrain' },
  withdrawn: 'cancelling',
  fault,
} as const;

export const planMachine = setup({
  // eslint-disable-next-line @typescript-eslint/no-unnecessary-type-assertion -- XState infers its types from it
  types: {} as {
    context: PlanContext;
    input: PlanContext;
    events: PlanEvent;
    emitted: Message;
    meta: { effect: PlanEffect };
    tags: 'resting';
  },
  guards: {
    keepsEscalations: ({ context, event }) =>
      event.type === 'run' && droppedEscalations(context, event.outline).length === 0,
    behindBase: ({ event }) => event.type === 'opened' && event.update !== null,
    quiet: ({ context }) => !isBusy(context),
    nothingLeftToRun: ({ context }) => !isBusy(context) && toStart(context).length === 0,
    allOnBase: ({ context }) => allOnBase(context),
    broughtAlong: ({ context, event }) => event.type === 'task.reported' && allOnBase(context),
    allComplete: ({ context }) => allComplete(context),
    hasFailure: ({ context }) => hasFailure(context),
    allInCargo: ({ context }) => allInCargo(context),
    mayLand: ({ context }) =>
      context.version?.target !== context.version?.base && unsignedReviews(context).length === 0,
    cancelRequested: ({ context }) => context.cancelRequested,
    foundOnBase: ({ event }) => event.type === 'published' && event.delivery.outcome === 'merged',
  },
  actions: {
    resume: enqueueActions(({ context, event, enqueue }) => {
      assertEvent(event, 'run');
      apply(enqueue, resume(context, event));
    }),
    newRun: assign(({ context, event }) => ('jobId' in event ? newRun(context, event.jobId) : {})),
    noteBase: assign(({ context, event }) =>
      event.type === 'opened' ? { since: context.since ?? event.baseTip } : {},
    ),
    takeReport: enqueueActions(({ context, event, enqueue }) => {
      assertEvent(event, ['task.started', 'task.reported']);
      apply(enqueue, takeReport(context, event.name, event.report, event.type === 'task.started'));
    }),
    startTasks: enqueueActions(({ context, enqueue }) => {
      const names = toStart(context);
      if (names.length > 0) enqueue.emit({ type: 'start_tasks', plan: context.name, names });
    }),
    cancelTasks: enqueueActions(({ context, enqueue }) => {
      for (const { task } of context.nodes) if (task?.busy) enqueue.emit(tell('task', task.taskId, { type: 'cancel' }));
    }),
    load: assign(({ context, event }) => {
      if (event.type === 'land') {
        return { cargo: { member: event.member, tasks: [...new Set([...deliveredTasks(context), ...event.tasks])] } };
      }
      return { cargo: event.type === 'opened' && event.update ? { member: event.update, tasks: [] } : null };
    }),
    board: enqueueActions(({ context: { cargo, version }, enqueue }, branch: 'base' | 'target') => {
      if (cargo && version) enqueue.emit(tell('train', version[branch], { type: 'board', member: cargo.member }));
    }),
    leaveTrain: enqueueActions(({ context: { name, version }, enqueue }) => {
      enqueue.assign({ cancelRequested: true });
      for (const train of version ? [version.base, version.target] : []) {
        enqueue.emit(tell('train', train, { type: 'withdraw', id: name }));
      }
    }),
    noteDelivery: assign(({ event }) => (event.type === 'published' ? { delivery: event.delivery } : {})),
    integrate: enqueueActions(({ context, event, enqueue }) => {
      if (event.type === 'landed')
        enqueue.assign({ delivery: { outcome: 'merged', commit: event.landing.commit, url: null } });
      const tasks = event.type === 'landed' ? (context.cargo?.tasks ?? []) : deliveredTasks(context);
      for (const id of tasks) enqueue.emit(tell('task', id, { type: 'integrated' }));
    }),
    noteBounce: enqueueActions(({ event, enqueue }) => {
      assertEvent(event, 'bounced');
      apply(enqueue, { set: { bounce: event.bounce }, say: [audit('plan_unmerged', { ...event.bounce })] });
    }),
    noteFault: assign(({ event }) => (event.type === 'fault' ? { halt: haltOfFault(event.fault, 'pre') } : {})),
    keepAccount: enqueueActions(({ context, event, enqueue }) => {
      assertEvent(event, 'account');
      const others = context.accounts.filter(({ task }) => task !== event.account.task);
      const accounts = [...others, { ...event.account, at: event.at }];
      apply(enqueue, { set: { accounts }, say: [audit('task_status_recorded', event.account)] });
    }),
  },
}).createMachine({
  id: 'plan',
  description: 'Tasks with dependencies, landed on one target. Running it again resumes it.',
  context: ({ input }) => input,
  initial: 'new',
  on: {
    'task.started': { actions: 'takeReport' },
    'task.reported': { actions: 'takeReport' },
    account: { actions: 'keepAccount' },
  },
  states: {
    new: { description: 'It has never run.', tags: 'resting', on: { run: atRest.on.run } },
    validating: {
      description: 'Checks the target, and makes the integration branch if the plan has one.',
      meta: { effect: 'open' },
      on: {
        opened: [
          { guard: 'behindBase', target: 'updating', actions: ['noteBase', 'load'] },
          { target: 'running', actions: 'noteBase' },
        ],
        bounced: onTrain.bounced,
        cancel: 'cancelling',
        fault,
      },
    },
    updating: {
      description: 'The train merges the base into the integration branch.',
      entry: { type: 'board', params: 'target' },
      on: { landed: [{ guard: 'cancelRequested', target: 'cancelling' }, { target: 'running' }], ...onTrain },
    },
    running: {
      description: 'Starts each task as soon as its own prerequisites have landed, longest chain first.',
      entry: 'startTasks',
      always: { guard: 'nothingLeftToRun', target: 'concluding' },
      on: { 'task.reported': { actions: ['takeReport', 'startTasks'] }, cancel: 'cancelling', fault },
    },
    concluding: {
      description: 'Nothing more can run.',
      always: [
        { guard: 'allOnBase', target: 'completed' },
        { guard: 'allComplete', target: 'delivering' },
        { guard: 'hasFailure', target: 'stopped' },
        { target: 'unmerged' },
      ],
    },
    delivering: {
      description: 'Keeps, pushes or proposes the integration branch as a whole.',
      meta: { effect: 'publish' },
      on: {
        published: [
          { guard: 'foundOnBase', target: 'completed', actions: ['noteDelivery', 'integrate'] },
          { target: 'unmerged', actions: 'noteDelivery' },
        ],
        bounced: onTrain.bounced,
        cancel: 'cancelling',
        fault,
      },
    },
    landing: {
      description: "A person's land: the base's train takes the integration branch.",
      entry: { type: 'board', params: 'base' },
      on: {
        landed: [
          { guard: 'allInCargo', target: 'completed', actions: 'integrate' },
          { guard: 'hasFailure', target: 'stopped', actions: 'integrate' },
          { target: 'unmerged', actions: 'integrate' },
        ],
        ...onTrain,
      },
    },
    draining: {
      description: 'The plan itself met a fault. Tasks under way may finish; none starts.',
      always: { guard: 'quiet', target: 'stopped' },
      on: { cancel: 'cancelling' },
    },
    cancelling: {
      description: 'Waits for its running tasks to stop.',
      entry: 'cancelTasks',
      always: { guard: 'quiet', target: 'cancelled' },
    },
    completed: { description: 'All its work is on the base branch.', ...atRest },
    stopped: { description: 'A task is blocked or errored, or never ran.', ...atRest },
    unmerged: {
      description: 'Its work passed, but not all of it is on the base branch.',
      // Landing one plan of a queue takes along the others on its branch.
      always: { guard: 'broughtAlong', target: 'completed' },
      ...atRest,
    },
    cancelled: { description: 'Stopped on request.', ...atRest },
  },
});
