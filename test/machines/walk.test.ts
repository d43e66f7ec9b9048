import { describe, expect, test } from '@jest/globals';
import { createActor } from 'xstate';
import { getAdjacencyMap, getStateNodes } from 'xstate/graph';
import { newPlan } from '../../machines/plan/context.js';
import { newQueue } from '../../machines/queue/context.js';
import { stateName } from '../../machines/states.js';
import { machines } from '../../machines/step.js';
import type { TaskChanges } from '../../machines/task/context.js';
import { MAX_INTERRUPTIONS } from '../../machines/task/rules/attempts.js';
import { newTrain } from '../../machines/train/context.js';
import { definitionsOf, descendants, graphOf, isWithin } from '../../src/charts/graph.js';
import { jobEvents, planEvents, queueEvents, taskEvents, trainEvents } from './events.js';
import { aJob, aTask, judgement, manual, version, work } from './fixtures.js';

const oneAttempt = { attempts: 1, reworks: 0, retries: 9 };
const interrupted = { run: { interruptions: MAX_INTERRUPTIONS } };
const owing: TaskChanges = { memory: { owedReviews: [{ reason: 'unchecked' }] } };
const stalling = { ledger: { attempts: 1 }, attempt: { judgement: judgement('a', 'blocker') } };

/** Each walk has its starting contexts, its events, and the facts that tell two snapshots of a state apart. */
const walks: Record<string, { inputs: any[]; events: (context: any) => any[]; facts: (context: any) => unknown }> = {
  job: { inputs: [aJob()], events: jobEvents, facts: () => null },
  train: {
    inputs: [newTrain('main'), { ...newTrain('main'), restarts: 99 }],
    events: trainEvents,
    facts: (train) => [train.waiting.length, train.suspects.length, train.batch.length, train.leaving.length > 0],
  },
  plan: {
    inputs: [newPlan('p')],
    events: planEvents,
    facts: ({ nodes: [node] }) => [node?.due, node?.task?.status, node?.task?.landed],
  },
  queue: {
    inputs: [newQueue('q', 0)],
    events: queueEvents,
    facts: ({ entries, run }) => [entries.map(({ plan, turn }: any) => [plan, turn?.status]), run?.parallel],
  },
  task: {
    inputs: [
      aTask(version({ hasJudge: true, limits: { ...oneAttempt, attempts: 3 } }), stalling),
      aTask(version({ hasSpecValidators: true, isolated: false }), interrupted),
      aTask(version({ hasSpecValidators: true, limits: { ...oneAttempt, reworks: 1 } })),
      aTask(version({ limits: oneAttempt }), { run: { ...interrupted.run, goal: 'judge', acceptedAsIs: {} as any } }),
      aTask(version({ external: true, limits: oneAttempt }), { memory: { stall: {} as any } }),
      aTask(version({ target: 'side', limits: oneAttempt }), { memory: { redUnder: ['i'], changedGates: ['test'] } }),
      aTask(version({ target: 'side', criteria: [], limits: oneAttempt }), owing),
      aTask(version({ target: 'side', limits: oneAttempt }), owing),
      aTask(version({ criteria: [...version().criteria, manual], limits: oneAttempt }), {
        memory: { refusedTree: 'a' },
      }),
      ...(['branch', 'push', 'pull_request'] as const).map((delivery) =>
        aTask(version({ delivery, criteria: [manual], limits: oneAttempt })),
      ),
    ],
    events: (task) => [...taskEvents(task), { type: 'worktree.kept', path: '/w', work: work('edited') }],
    facts: ({ work, attempt, run, delivery }) => [
      [
        work.saved !== null,
        attempt.ending?.kind,
        run.waiting?.resume,
        run.halt?.halt_type === 'escalate' && run.halt.reason,
      ],
      [run.goal === 'land', delivery.bounce !== null, attempt.earlier.judgement?.signature === 'blocker'],
      [attempt.receipt?.blockers.length, run.halt?.halt_type === 'escalate' && work.saved?.tree],
    ],
  },
};

function walk(kind: string) {
  const machine = machines[kind];
  const { inputs, events, facts } = walks[kind];
  const taken = new Set<unknown>();
  const moves = new Map<string, Set<string>>();
  const inspect = (seen: any) =>
    seen.type === '@xstate.microstep' && seen._transitions.forEach((t: unknown) => taken.add(t));
  for (const input of inputs) {
    const adjacency = getAdjacencyMap(machine, {
      input,
      events: (snapshot: any) =>
        events(snapshot.context)
          .map((event) => ({ ...event, at: 0 }))
          .filter((event) => snapshot.can(event)),
      serializeState: ({ value, context }: any) => JSON.stringify([value, facts(context)]),
    });
    for (const { state: snapshot, transitions } of Object.values<any>(adjacency)) {
      const onward = moves.get(stateName(snapshot.value)) ?? new Set();
      moves.set(stateName(snapshot.value), onward);
      for (const { event, state } of Object.values<any>(transitions)) {
        // Only an actor tells which transitions were taken, the eventless ones among them.
        createActor(machine, { snapshot, inspect }).start().send(event);
        onward.add(stateName(state.value));
      }
    }
  }
  return { taken, moves };
}

describe.each(Object.keys(walks))('the %s machine', (kind) => {
  const machine = machines[kind];
  const graph = graphOf(machine);
  const states = descendants(graph.root);
  const { taken, moves } = walk(kind);
  const definitions = definitionsOf(machine.root);

  test('describes every state', () => {
    expect([machine.root, ...getStateNodes(machine)].filter((node) => !node.description).map(({ id }) => id)).toEqual(
      [],
    );
  });

  test('says what each guard means', () => {
    const guards = Object.entries<any>(machine.implementations.guards);
    expect(guards.flatMap(([name, guard]) => (guard.meaning ? [] : name))).toEqual([]);
    expect(guards.filter(([name]) => !graph.transitions.some(({ guard }) => guard?.type === name))).toEqual([]);
  });

  test('takes every transition', () => {
    const missed = graph.transitions.filter(({ id }) => !taken.has(definitions[id]));
    expect(missed.map(({ source, event, target }) => `${source} ${event} ${target}`)).toEqual([]);
  });

  test('reaches every state, and rests in none that only decides', () => {
    const passed = graph.transitions.filter(({ id }) => taken.has(definitions[id])).map(({ source }) => source);
    const reached = [...moves.keys(), ...passed];
    expect(states.filter(({ id }) => !reached.some((other) => isWithin(other, id)))).toEqual([]);
    expect(states.filter(({ id, transient }) => transient && moves.has(id))).toEqual([]);
  });

  test('has no dead end: every state leads to a resting one', () => {
    const resting = states.filter(({ tags }) => tags.includes('resting'));
    const stuck = [...moves.keys()].filter((from) => {
      const ahead = new Set([from]);
      for (const state of ahead) moves.get(state)?.forEach((next) => ahead.add(next));
      return ![...ahead].some((state) => resting.some(({ id }) => isWithin(state, id)));
    });
    expect(stuck).toEqual([]);
  });

  test('has no eventless loop, whatever the guards say', () => {
    const next = (state: string) => [
      ...graph.transitions.flatMap(({ source, event, target }) =>
        !event && isWithin(state, source) ? (target ?? state) : [],
      ),
      ...states.flatMap(({ id, initial }) => (id === state ? (initial ?? []) : [])),
    ];
    const looping = states.filter(({ id }) => {
      const ahead = new Set(next(id));
      for (const state of ahead) next(state).forEach((other) => ahead.add(other));
      return ahead.has(id);
    });
    expect(looping.map(({ id }) => id)).toEqual([]);
  });
});
