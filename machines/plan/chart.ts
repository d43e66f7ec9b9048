import { planSetup } from './setup.js';

const atRest = {
  tags: 'resting',
  on: {
    run: { guard: 'mayRun', target: 'validating', actions: 'resume' },
    carry_on: { guard: 'deliversHere', target: 'running', actions: 'newRun' },
    land: { guard: 'mayLand', target: 'landing', actions: ['newRun', 'loadBranch'] },
  },
} as const;

const fault = { target: 'draining', actions: 'noteFault' } as const;
const bounced = { target: 'unmerged', actions: 'noteBounce' } as const;

export const planMachine = planSetup.createMachine({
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
          { guard: 'behindBase', target: 'updating', actions: ['noteBase', 'loadUpdate'] },
          { target: 'running', actions: 'noteBase' },
        ],
        bounced,
        cancel: 'cancelling',
        fault,
      },
    },
    updating: {
      description: 'The train merges the base into the integration branch, or rebuilds that branch on the base.',
      tags: 'onTargetTrain',
      entry: { type: 'board', params: 'target' },
      on: { landed: 'running', bounced, cancel: 'withdrawing', fault },
    },
    withdrawing: {
      description: 'Cancelled while it was being updated. Waits for the train to let go, or to finish.',
      tags: 'onTargetTrain',
      entry: { type: 'leaveTrain', params: 'target' },
      on: { withdrawn: 'cancelling', landed: 'cancelling', bounced, fault },
    },
    running: {
      description: 'Starts each task as soon as its own prerequisites have landed, longest chain first.',
      entry: 'startTasks',
      always: { guard: 'nothingLeftToRun', target: 'concluding' },
      on: {
        'task.reported': { actions: ['takeReport', 'startTasks'] },
        carry_on: { guard: 'deliversHere', actions: 'ignore' },
        cancel: 'cancelling',
        fault,
      },
    },
    concluding: {
      description: 'Nothing more can run.',
      always: [
        { guard: 'allComplete', target: 'confirming' },
        { guard: 'hasFailure', target: 'stopped' },
        { target: 'unmerged' },
      ],
    },
    confirming: {
      description: "Checks that every task's work is on the target, and that its lasting criteria hold there.",
      meta: { effect: 'confirm' },
      on: {
        confirmed: [
          { guard: 'somethingUndone', target: 'stopped', actions: 'takeFindings' },
          { guard: 'allOnBase', target: 'completed', actions: 'takeFindings' },
          { target: 'delivering', actions: 'takeFindings' },
        ],
        cancel: 'cancelling',
        fault,
      },
    },
    delivering: {
      description: 'Keeps, pushes or proposes the integration branch as a whole.',
      meta: { effect: 'publish' },
      on: {
        published: [
          { guard: 'foundOnBase', target: 'completed', actions: ['noteDelivery', 'integrateAll'] },
          { target: 'unmerged', actions: 'noteDelivery' },
        ],
        bounced,
        cancel: 'cancelling',
        fault,
      },
    },
    landing: {
      description: "A person's land: the base's train replays the tasks' commits of the integration branch.",
      tags: 'onBaseTrain',
      entry: { type: 'board', params: 'base' },
      on: {
        landed: [
          { guard: 'allInCargo', target: 'completed', actions: 'integrateCargo' },
          { guard: 'hasFailure', target: 'stopped', actions: 'integrateCargo' },
          { target: 'unmerged', actions: 'integrateCargo' },
        ],
        bounced,
        cancel: { actions: { type: 'leaveTrain', params: 'base' } },
        withdrawn: 'cancelling',
        fault,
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
    stopped: { description: 'A task is blocked or errored or never ran, or a criterion was undone.', ...atRest },
    unmerged: {
      description: 'Its work passed, but not all of it is on the base branch.',
      // Landing one plan of a queue takes along the others on its branch.
      always: { guard: 'broughtAlong', target: 'completed' },
      ...atRest,
    },
    cancelled: { description: 'Stopped on request.', ...atRest },
  },
});
