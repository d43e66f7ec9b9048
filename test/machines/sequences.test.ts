import { expect, test } from '@jest/globals';
import { stateName } from '../../machines/states.js';
import { initial, step } from '../../machines/step.js';
import { acceptedMoves } from '../../machines/task/moves.js';
import { taskIs } from '../../machines/task/outcome.js';
import { jobEvents, taskEvents } from './events.js';
import { aJob, aTask, dice, manual, version, work, type Dice } from './fixtures.js';

const DISRUPTIONS = ['cancel', 'fault', 'abandon', 'spent', 'noted', 'limited'];

/** The accepted steps of a random life, with trees, rules and delivery changing under it. */
function* life(roll: Dice) {
  const frozen = version({
    delivery: roll.pick(['merge', 'merge', 'merge', 'branch', 'push'] as const),
    criteria: roll.chance(0.3) ? [manual] : version().criteria,
    hasSpecValidators: roll.chance(0.2),
    hasJudge: roll.chance(0.5),
    limits: { attempts: 1 + roll.below(2), reworks: roll.below(2), retries: 9 },
  });
  let before = initial('task', aTask(frozen));
  for (let at = 0; at < 70; at++) {
    const tree = roll.pick(['a', 'b']);
    const events = taskEvents(before.context, tree).filter(
      ({ type }) => !DISRUPTIONS.includes(type) || roll.chance(0.1),
    );
    events.push({ type: 'worktree.kept', path: '/w', work: work(tree) });
    while (events.length > 0) {
      const event = { ...events.splice(roll.below(events.length), 1)[0], at };
      if (event.version)
        event.version = { ...event.version, digests: { ...frozen.digests, rules: roll.pick(['r', 'r', 'other']) } };
      const next = step('task', before, event);
      if (!next) continue;
      yield { before, event, ...next, from: stateName(before.value), to: stateName(next.snapshot.value) };
      before = next.snapshot;
      break;
    }
  }
}

const lives = Array.from({ length: 200 }, (_, seed) => [...life(dice(seed))]);
const delivers = (state: string) => /^(delivering|done)\./.test(state);
const worst = ({ gates, validators }: any) =>
  ['blocker', 'error', 'warn'].find((severity) =>
    [...gates, ...validators].some((said) => said.severity === severity),
  ) ?? 'pass';

test('only a tree that passed, or whose mere warn a person accepted, boards the train and merges', () => {
  const seen = { merged: 0, accepted: 0 };
  lives.forEach((steps, seed) => {
    const cleared = new Set<string>();
    let last = { key: '', verdict: '' };
    let aboard = false;
    for (const { before, event, snapshot, messages, from, to } of steps) {
      const { rules } = snapshot.context.version.digests;
      if (event.type === 'judged') last = { key: `${event.judgement.tree} ${rules}`, verdict: worst(event.judgement) };
      const accepted =
        event.decision === 'proceed' && before.context.run.halt?.phase === 'post' && last.verdict === 'warn';
      if (accepted) seen.accepted++;
      if (accepted || (event.type === 'judged' && last.verdict === 'pass')) cleared.add(last.key);
      for (const { event: told } of messages as any[]) {
        if (told?.type !== 'board') continue;
        expect({ seed, cleared: cleared.has(`${told.member.commit} ${rules}`) }).toEqual({ seed, cleared: true });
        aboard = true;
      }
      if (to === 'done.merged' && from !== to) {
        expect([seed, aboard, event.type]).toEqual([seed, true, 'landed']);
        seen.merged++;
      }
      aboard &&= taskIs(to, 'onTargetTrain');
    }
  });
  expect(Math.min(seen.merged, seen.accepted)).toBeGreaterThan(5);
});

test('after a blocker, nothing is delivered before new judgement', () => {
  let recoveries = 0;
  lives.forEach((steps, seed) => {
    let blocked = false;
    for (const { event, snapshot, from, to } of steps) {
      if (from === 'halted.blocker' && to !== from) expect(['retry', 'reopen', 'abandon']).toContain(event.type);
      if (to === 'halted.blocker') expect(acceptedMoves(snapshot, 0)).toEqual(['retry', 'abandon']);
      if (blocked && event.type === 'judged' && ['pass', 'warn'].includes(worst(event.judgement))) {
        blocked = false;
        recoveries++;
      }
      blocked ||= to === 'halted.blocker';
      if (blocked && delivers(to)) throw new Error(`Seed ${seed} went from a blocker to ${to}.`);
    }
  });
  expect(recoveries).toBeGreaterThan(20);
});

test('an escalation is left only by a decision or by abandoning the task', () => {
  const exits = lives.flat().filter(({ from, to }) => from === 'halted.escalate' && to !== from);
  expect(new Set(exits.map(({ event }) => event.type))).toEqual(new Set(['authorize', 'abandon']));
});

test("a job's final status and outcome never change", () => {
  for (let seed = 0; seed < 60; seed++) {
    const roll = dice(seed);
    let job = initial('job', aJob());
    let first: any;
    for (let at = 0; at < 40; at++) {
      const event = roll.pick(jobEvents());
      job = step('job', job, { ...event, at })?.snapshot ?? job;
      first ??= event.outcome;
      if (first) expect([job.value, job.context.outcome]).toEqual([first.status, first]);
    }
    expect(first).toBeDefined();
  }
});
