import { warning } from '../../halts.js';
import type { ValidatorResult } from '../../schemas.js';
import { objections } from '../../verdict.js';
import type { TaskContext } from '../context.js';
import type { TaskVersion } from '../parts.js';
import { pendingReviews } from './reviews.js';

// What was said against a task outlives cancels, faults and fresh starts, so that an orchestrator cannot shake it off.

/** A gate that blocks is remembered until it passes. */
export function blockedAfter({ memory: { blockedBy } }: TaskContext, results: ValidatorResult[]): string[] {
  const said = (wanted: ValidatorResult['severity']): string[] =>
    results.flatMap(({ validator_id, severity }) => (severity === wanted ? validator_id : []));
  const passed = said('pass');
  return [...new Set([...blockedBy.filter((id) => !passed.includes(id)), ...said('blocker')])];
}

const gatesOf = (criteria: TaskVersion['criteria']): string[] => criteria.map(({ id }) => `criterion:${id}`);

/** A train does not say which of its gates failed, so all of them count as having blocked. */
export function blockedByTrain({ memory: { blockedBy }, version }: TaskContext): string[] {
  const notOnTrain = gatesOf(version.criteria.filter(({ kind }) => kind !== 'automated'));
  const onTrain = Object.keys(version.gates).filter((id) => ![...notOnTrain, 'scope', 'hygiene'].includes(id));
  return [...new Set([...blockedBy, ...onTrain])];
}

/** A person's `halt` makes a blocker of every concern that they were shown. */
export function blockedByPerson(task: TaskContext): string[] {
  const { blockedBy } = task.memory;
  const concerns = objections(task.run.halt?.validator_results ?? []);
  const unsigned = pendingReviews(task).length > 0 ? task.version.criteria.filter(({ manual }) => manual) : [];
  return [...new Set([...blockedBy, ...concerns.map(({ validator_id }) => validator_id), ...gatesOf(unsigned)])];
}

/** The gates that blocked the task and are gone or different in the new version. */
export function changedGates({ memory: { blockedBy }, version }: TaskContext, next: TaskVersion): string[] {
  return blockedBy.filter((id) => version.gates[id] !== next.gates[id]);
}

export const wasRefusedBefore = ({ attempt, memory }: TaskContext): boolean =>
  attempt.judgement?.tree === memory.refusedTree;

/** Why a pass in an orchestrator's rerun is not enough. */
export function rerunConcerns(task: TaskContext): ValidatorResult[] {
  return [
    ...task.memory.changedGates.map((id) => warning(id, `${id} blocked this task and has since been changed.`)),
    ...(wasRefusedBefore(task) ? [warning('review', 'A person has refused this very work.')] : []),
  ];
}
