import { assign, enqueueActions, setup } from 'xstate';
import { tell, type Message } from '../messages.js';
import type { Usage } from '../schemas.js';
import type { Outcome } from '../task/outcome.js';

/** Who asked for a job, and from where. */
export interface Origin {
  via: 'cli' | 'mcp';
  session: string;
  /** The user's checkout. */
  root: string;
  /** The blob that holds the environment, with secrets by name only. */
  environment: string;
}

export interface JobContext {
  id: string;
  kind: 'task' | 'plan' | 'queue';
  /** The task's id, or the plan's or queue's name. */
  subject: string;
  title: string;
  parentId: string | null;
  /** The top-level job, which the budget belongs to. */
  rootId: string;
  origin: Origin;
  /** The calls of this job's own task. */
  usage: Usage[];
  /** The total of this job and all below it. */
  spend: { usd: number; calls: number; unpricedCalls: number };
  outcome: Outcome | null;
  resumedBy: string | null;
}

export type JobEvent = { at: number } & (
  | { type: 'started' }
  | { type: 'ended'; outcome: Outcome }
  | { type: 'spent'; usage: Usage }
  | { type: 'cancel' }
  | { type: 'resumed'; by: string }
);

export type JobInput = Pick<JobContext, 'id' | 'kind' | 'subject' | 'title' | 'origin'> & { parent: JobContext | null };

export function newJob({ parent, ...job }: JobInput): JobContext {
  const spend = { usd: 0, calls: 0, unpricedCalls: 0 };
  const family = { parentId: parent?.id ?? null, rootId: parent?.rootId ?? job.id };
  return { ...job, ...family, usage: [], spend, outcome: null, resumedBy: null };
}

const whileOpen = {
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
    endedAs: ({ event }, status: Outcome['status']) => event.type === 'ended' && event.outcome.status === status,
  },
  actions: {
    keepOutcome: assign(({ event }) => (event.type === 'ended' ? { outcome: event.outcome } : {})),
    nameSuccessor: assign(({ event }) => (event.type === 'resumed' ? { resumedBy: event.by } : {})),
    cancelSubject: enqueueActions(({ context, enqueue }) => {
      enqueue.emit(tell(context.kind, context.subject, { type: 'cancel' }));
    }),
    addUp: enqueueActions(({ context: { kind, usage, spend, parentId }, event, enqueue }) => {
      if (event.type !== 'spent') return;
      const { cost } = event.usage;
      enqueue.assign({
        usage: kind === 'task' ? [...usage, event.usage] : usage,
        spend: {
          usd: spend.usd + (cost ?? 0),
          calls: spend.calls + 1,
          unpricedCalls: spend.unpricedCalls + (cost === null ? 1 : 0),
        },
      });
      if (parentId) enqueue.emit(tell('job', parentId, event));
    }),
  },
}).createMachine({
  id: 'job',
  description: 'One run of a task, a plan or a queue. Its final status never changes.',
  context: ({ input }) => input,
  initial: 'queued',
  on: { spent: { actions: 'addUp' } },
  states: {
    queued: { description: 'Accepted and stored; nothing has started.', on: { started: 'running', ...whileOpen } },
    running: { description: 'Its task, plan or queue is at work.', on: whileOpen },
    completed: { description: 'The work is on the base branch.', ...ended },
    failed: { description: 'A task halted or never ran.', ...ended },
    unmerged: { description: 'The work passed but is not on the base branch.', ...ended },
    cancelled: { description: 'Stopped on request.', ...ended },
  },
});
