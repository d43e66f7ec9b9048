import { newJob } from '../../machines/job/context.js';
import type { ValidatorResult } from '../../machines/schemas.js';
import { initial, step } from '../../machines/step.js';
import { newTask, withChanges, type TaskChanges } from '../../machines/task/context.js';
import type { Judgement, TaskVersion } from '../../machines/task/parts.js';

export type Severity = ValidatorResult['severity'];

/** A small seeded generator, so that a failure names the seed that repeats it. */
export function dice(seed: number) {
  let state = Math.imul(seed + 1, 0x9e3779b1) || 1;
  const below = (limit: number) => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return Math.floor(((state >>> 0) / 2 ** 32) * limit);
  };
  return {
    below,
    chance: (odds: number) => below(1000) < odds * 1000,
    pick: <T>(items: readonly T[]) => items[below(items.length)],
  };
}
export type Dice = ReturnType<typeof dice>;

export const version = (changes: Partial<TaskVersion> = {}): TaskVersion => ({
  blob: 'v1',
  title: 'A task',
  base: 'main',
  target: 'main',
  delivery: 'merge',
  isolated: true,
  policy: 'unanimous',
  limits: { attempts: 2, reworks: 1, retries: 2 },
  criteria: [{ id: 'c1', text: 'It works', kind: 'automated', manual: false }],
  hasSpecValidators: false,
  hasJudge: false,
  external: false,
  digests: { instructions: 'i', spec: 's', rules: 'r', train: 't' },
  gates: { test: 'g' },
  ...changes,
});

export const manual = { id: 'm1', text: 'It looks right', kind: 'manual', manual: true } as const;

export const result = (severity: Severity, id = 'test') => ({ validator_id: id, severity, justification: '' });

export const judgement = (tree: string, gate: Severity = 'pass', changes: Partial<Judgement> = {}): Judgement => ({
  tree,
  changed: true,
  checked: true,
  criteria: [],
  gates: [result(gate)],
  validators: [],
  base: null,
  signature: gate,
  coversTrain: true,
  ...changes,
});

export const work = (tree: string, start = 'tip') => ({ branch: 'work', start, commit: tree, tree });
export const fault = (type = 'internal_error') => ({
  type: 'fault',
  fault: { type, reason: 'system_error', hint: '' },
});
export const bounce = (outcome: string) => ({ outcome, detail: '', files: [] });
export const landed = (onBase = true, empty = false) => ({
  type: 'landed',
  landing: { branch: 'main', commit: 'c', empty, onBase },
});
export const prepared = (kept: unknown = null) => ({
  type: 'prepared',
  start: 'tip',
  work: kept,
  conflicts: [],
  source: 'coder',
});
export const preflighted = (passed: boolean) => ({
  type: 'preflighted',
  criteria: [{ id: 'c1', passed, failures: [] }],
});
export const coded = (ending: object = { kind: 'finished' }) => ({ type: 'coded', ending, checkpoint: null });
export const captured = (kept: unknown) => ({ type: 'captured', work: kept, hookRejection: null, changedFiles: [] });
export const rerun = (type: string, frozen: TaskVersion, jobId = 'again') => ({
  type,
  jobId,
  version: frozen,
  by: 'person',
  freshStart: false,
  force: false,
  specReplaced: false,
});

export const member = (id: string, changes: object = {}) => ({
  kind: 'task',
  id,
  jobId: 'j',
  commit: id,
  start: 'tip',
  branch: id,
  base: 'main',
  blob: 'v1',
  rules: 't',
  passedTree: null,
  ...changes,
});

export const planVersion = (target = 'main', concurrency = 2) => ({
  blob: 'p1',
  title: 'A plan',
  path: 'plan.md',
  base: 'main',
  target,
  delivery: target === 'main' ? 'merge' : 'branch',
  concurrency,
});

export const aTask = (frozen = version(), changes: TaskChanges = {}) =>
  withChanges(newTask({ id: 't', jobId: 'j', version: frozen, at: 0 }), changes);

export const aJob = (id = 'j', kind: 'task' | 'plan' = 'task', subject = 't') =>
  newJob({
    id,
    kind,
    subject,
    title: '',
    origin: { by: 'person', via: 'cli', session: '', root: '', environment: '' },
    parent: null,
  });

/** Steps through events, each of which must be accepted. */
export function play(kind: any, from: any, ...events: any[]) {
  let last: any = { snapshot: 'value' in from ? from : initial(kind, from) };
  for (const event of events) {
    const { value } = last.snapshot;
    last = step(kind, last.snapshot, { at: 0, ...event });
    if (!last) throw new Error(`${JSON.stringify(value)} refused ${event.type}`);
  }
  return { ...last.snapshot, messages: last.messages };
}
