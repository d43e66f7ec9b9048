import type { TaskStatus } from '../schemas.js';
import type { Outline, PlanNode } from './context.js';

/** A task that is due again is pending, whatever its last run came to. */
export function nodeStatus(node: PlanNode): TaskStatus {
  return node.due || !node.task ? 'pending' : node.task.status;
}

const isComplete = (node: PlanNode | undefined): boolean => node !== undefined && nodeStatus(node) === 'completed';

/** For each task, the length of the longest chain that starts with it. The outline has no cycle. */
export function ranks(outline: Outline[]): number[] {
  // Each wave gets a stand-in node for "all earlier waves", which keeps the number of edges linear.
  const waves = [...new Set(outline.flatMap(({ wave }) => wave ?? []))].sort((a, b) => a - b);
  const gates = new Map(waves.map((wave, index) => [wave, outline.length + index]));
  const needs = outline.map(({ needs, wave }) => needs ?? (wave === null ? [] : [gates.get(wave) ?? 0]));
  waves.forEach((_, index) => needs.push(index === 0 ? [] : [outline.length + index - 1]));
  outline.forEach(({ wave }, index) => wave !== null && needs[(gates.get(wave) ?? 0) + 1]?.push(index));

  const dependents = needs.map(() => 0);
  for (const need of needs.flat()) dependents[need] = (dependents[need] ?? 0) + 1;
  const rank = needs.map(() => 0);
  const ready = dependents.flatMap((count, index) => (count === 0 ? [index] : []));
  for (const index of ready) {
    const own = (rank[index] ?? 0) + (index < outline.length ? 1 : 0);
    rank[index] = own;
    for (const need of needs[index] ?? []) {
      rank[need] = Math.max(rank[need] ?? 0, own);
      dependents[need] = (dependents[need] ?? 0) - 1;
      if (dependents[need] === 0) ready.push(need);
    }
  }
  return rank.slice(0, outline.length);
}

/**
 * The tasks to start now. Only the best few of those that could run are put in line for a slot,
 * so that a plan of thousands starts at once.
 */
export function startable(nodes: PlanNode[], concurrency: number): PlanNode[] {
  const openWave = nodes.reduce(
    (least, node) => (isComplete(node) ? least : Math.min(least, node.wave ?? least)),
    Infinity,
  );
  const unblocked = ({ needs, wave }: PlanNode): boolean =>
    needs ? needs.every((index) => isComplete(nodes[index])) : wave === null || wave <= openWave;
  const inLine = nodes.filter((node) => !node.due && node.task?.busy && node.task.status === 'pending');
  return [...inLine, ...nodes.filter((node) => node.due && unblocked(node))]
    .sort((a, b) => b.rank - a.rank)
    .slice(0, concurrency)
    .filter((node) => node.due);
}

const MOST_BLOCKERS_NAMED = 20;

/** Gives, for a pending task, the first few of the prerequisites that it still waits for. */
export function blockersIn(nodes: PlanNode[]): (node: PlanNode) => string[] {
  const earliest = nodes
    .filter((node) => node.wave !== null && !isComplete(node))
    .sort((a, b) => (a.wave ?? 0) - (b.wave ?? 0))
    .slice(0, MOST_BLOCKERS_NAMED);
  return (node) => {
    const { needs, wave, task } = node;
    if (nodeStatus(node) !== 'pending' || task?.busy) return [];
    const awaited = needs
      ? needs.flatMap((index) => nodes[index] ?? []).filter((other) => !isComplete(other))
      : earliest.filter((other) => wave !== null && (other.wave ?? wave) < wave);
    return awaited.slice(0, MOST_BLOCKERS_NAMED).map(({ name }) => name);
  };
}
