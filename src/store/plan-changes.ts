// A plan's document holds every task, and one step changes a few. So the journal holds it whole once, then only those.
import type { PlanNode } from '../../machines/plan/context.js';
import type { Document } from './documents.js';
import type { Batch, Saved } from './journal.js';

type Journaled = Saved & { changedNodes?: Record<number, PlanNode> };

const nodesOf = ({ document }: Saved): PlanNode[] => (document as Document<'plan'>).snapshot.context.nodes;

function withNodes(saved: Saved, nodes: PlanNode[]): Saved {
  const { snapshot, ...rest } = saved.document as Document<'plan'>;
  return { ...saved, document: { ...rest, snapshot: { ...snapshot, context: { ...snapshot.context, nodes } } } };
}

function lastNodes(saved: Saved, earlier: Batch[]): PlanNode[] | null {
  if (saved.kind !== 'plan') return null;
  const isSame = ({ kind, id }: Saved): boolean => kind === 'plan' && id === saved.id;
  const last = earlier.findLast((batch) => batch.saved.some(isSame))?.saved.find(isSame);
  return last ? nodesOf(last) : null;
}

/** `earlier` are the batches that the journal already holds. */
export function abridge(saved: Saved, earlier: Batch[]): Journaled {
  const before = lastNodes(saved, earlier);
  if (!before || before.length !== nodesOf(saved).length) return saved;
  const changed = nodesOf(saved).flatMap((node, index) => (node === before[index] ? [] : [[index, node] as const]));
  return { ...withNodes(saved, []), changedNodes: Object.fromEntries(changed) };
}

export function restore({ changedNodes, ...saved }: Journaled, earlier: Batch[]): Saved {
  if (!changedNodes) return saved;
  const before = lastNodes(saved, earlier);
  if (!before) throw new SyntaxError(`it changes the plan ${saved.id} without holding it`);
  return withNodes(saved, Object.assign([...before], changedNodes));
}
