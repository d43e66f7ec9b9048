import { warning } from '../../halts.js';
import type { ValidatorResult } from '../../schemas.js';
import type { TaskContext, TaskVersion } from '../context.js';

// What was said against a task outlives cancels, faults and fresh starts, so that an orchestrator cannot shake it off.

/** A gate that blocks is remembered until it passes. */
export function blockedAfter({ blockedBy }: TaskContext, results: ValidatorResult[]): string[] {
  const said = (wanted: ValidatorResult['severity']): string[] =>
    results.flatMap(({ validator_id, severity }) => (severity === wanted ? validator_id : []));
  const passed = said('pass');
  return [...new Set([...blockedBy.filter((id) => !passed.includes(id)), ...said('blocker')])];
}

const gatesOf = (criteria: TaskVersion['criteria']): string[] => criteria.map(({ id }) => `criterion:${id}`);

/** A train does not say which of its gates failed. */
export function blockedByTrain({ blockedBy, version }: TaskContext): string[] {
  return [...new Set([...blockedBy, 'test', ...gatesOf(version.criteria.filter(({ kind }) => kind === 'automated'))])];
}

/** A person's `halt` makes a blocker of every concern that they were shown. */
export function blockedByPerson({ blockedBy, halt, version, pendingReview }: TaskContext): string[] {
  const concerns = (halt?.validator_results ?? []).filter(({ severity }) => severity !== 'pass');
  const unsigned = pendingReview.length > 0 ? version.criteria.filter(({ manual }) => manual) : [];
  return [...new Set([...blockedBy, ...concerns.map(({ validator_id }) => validator_id), ...gatesOf(unsigned)])];
}

/** The gates that blocked the task and are gone or different in the new version. */
export function changedGates({ blockedBy, version }: TaskContext, next: TaskVersion): string[] {
  return blockedBy.filter((id) => version.gates[id] !== next.gates[id]);
}

/** Why a pass in an orchestrator's rerun is not enough. */
export function rerunConcerns({ changedGates: changed, refusedTree, judgement }: TaskContext): ValidatorResult[] {
  return [
    ...changed.map((id) => warning(id, `${id} blocked this task and has since been changed.`)),
    ...(judgement?.tree === refusedTree ? [warning('review', 'A person has refused this very work.')] : []),
  ];
}
