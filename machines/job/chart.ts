import { setup } from 'xstate';
import { tell, type Message } from '../messages.js';
import { namingFor } from '../naming.js';
import type { JobStatus } from '../schemas.js';
import type { JobContext, JobEvent } from './context.js';

const { when, act, take } = namingFor<JobContext, JobEvent>();

const untilEnded = {
  cancel: { actions: 'cancelSubject' },
  ended: [
    { guard: { type: 'endedAs', params: 'completed' }, target: 'completed', actions: 'keepOutcome' },
    { guard: { type: 'endedAs', params: 'unmerged' }, target: 'unmerged', actions: 'keepOutcome' },
    { guard: { type: 'endedAs', params: 'cancelled' }, target: 'cancelled', actions: 'keepOutcome' },
    { target: 'failed', actions: 'keepOutcome' },
  ],
} as const;

const ended = { tags: 'resting', meta: { effect: 'announce' }, on: { resumed: { actions: 'nameSuccessor' } } } as const;

export const jobMachine = setup({
  // eslint-disable-next-line @typescript-eslint/no-unnecessary-type-assertion -- XState infers its types from it
  types: {} as {
    context: JobContext;
    input: JobContext;
    events: JobEvent;
    emitted: Message;
    meta: { effect: 'announce' };
    tags: 'resting';
  },
  guards: {
    endedAs: when(
      'Its task, plan or queue has ended as {}.',
      (_, event, status: JobStatus) => event.type === 'ended' && event.outcome.status === status,
    ),
  },
  actions: {
    keepOutcome: take('ended', (_, { outcome }) => ({ set: { outcome } })),
    nameSuccessor: take('resumed', (_, { by }) => ({ set: { resumedBy: by } })),
    cancelSubject: act(({ kind, subject }) => ({ say: [tell(kind, subject, { type: 'cancel' })] })),
    addUp: take('spent', ({ kind, usage, spend, parentId }, event) => ({
      set: {
        usage: kind === 'task' ? [...usage, event.usage] : usage,
        spend: {
          usd: spend.usd + (event.usage.cost ?? 0),
          calls: spend.calls + 1,
          unpricedCalls: spend.unpricedCalls + (event.usage.cost === null ? 1 : 0),
        },
      },
      say: parentId ? [tell('job', parentId, event)] : [],
    })),
  },
}).createMachine({
  id: 'job',
  description: 'One run of a task, a plan or a queue. Its final status never changes.',
  context: ({ input }) => input,
  initial: 'queued',
  on: { spent: { actions: 'addUp' } },
  states: {
    queued: { description: 'Accepted and stored; nothing has started.', on: { started: 'running', ...untilEnded } },
    running: { description: 'Its task, plan or queue is at work.', on: untilEnded },
    completed: { description: 'The work is on the base branch.', ...ended },
    failed: { description: 'A task halted or never ran.', ...ended },
    unmerged: { description: 'The work passed but is not on the base branch.', ...ended },
    cancelled: { description: 'Stopped on request.', ...ended },
  },
});
