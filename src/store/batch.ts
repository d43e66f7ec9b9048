// All that one moment's steps changed, and its form as a line of the journal.

import * as z from 'zod/mini';
import type { PlanNode } from '../../machines/plan/context.js';
import { flag, number } from '../../machines/schemas.js';
import { text } from '../agents/fields.js';
import { DOCUMENTS, type Document } from './documents.js';
import { damaged, FORMAT, openData, openText } from './format.js';

const savedSchema = z.object({
  kind: z.enum(['job', 'task', 'train', 'plan', 'queue']),
  id: text,
  /** It has something left to do, so a new supervisor must load it. */
  active: flag,
  document: z.unknown(),
  /**
   * A plan's document holds every task, and one step changes only a few. So the journal has a plan's nodes once,
   * and after that only those that changed, by position.
   */
  changedNodes: z.optional(z.record(text, z.unknown())),
});

const lineSchema = z.object({
  saved: z.array(savedSchema),
  /** Small files, by their path in the state folder. */
  files: z.record(text, text),
  audit: z.object({ from: number, text }),
});

export type Saved = Omit<z.infer<typeof savedSchema>, 'document' | 'changedNodes'> & { document: Document };

/** It is stored whole or not at all. */
export type Batch = Omit<z.infer<typeof lineSchema>, 'saved'> & { saved: Saved[] };

const nodesOf = (plan: unknown): PlanNode[] => (plan as Document<'plan'>).snapshot.context.nodes;

function withNodes(plan: unknown, nodes: unknown[]): unknown {
  const { snapshot, ...rest } = plan as Document<'plan'>;
  return { ...rest, snapshot: { ...snapshot, context: { ...snapshot.context, nodes } } };
}

function abridge(saved: Saved, earlier: Batch[]): z.infer<typeof savedSchema> {
  if (saved.kind !== 'plan') return saved;
  const isSame = ({ kind, id }: Saved): boolean => kind === 'plan' && id === saved.id;
  const last = earlier.findLast((batch) => batch.saved.some(isSame))?.saved.find(isSame);
  const [before, nodes] = [last && nodesOf(last.document), nodesOf(saved.document)];
  if (before?.length !== nodes.length) return saved;
  const changed = nodes.flatMap((node, index) => (node === before[index] ? [] : [[index, node] as const]));
  return { ...saved, document: withNodes(saved.document, []), changedNodes: Object.fromEntries(changed) };
}

/** `earlier` are the batches that the journal already holds. */
export function lineOfBatch(batch: Batch, earlier: Batch[]): string {
  return JSON.stringify({ format: FORMAT, ...batch, saved: batch.saved.map((each) => abridge(each, earlier)) });
}

const abridgedPlan = z.looseObject({ snapshot: z.looseObject({ context: z.looseObject({}) }) });

/** Gives a reader for the lines of one journal, in order. */
export function batchReader(path: string): (line: string) => Batch {
  // These are as they were written, since the changes to them are of the same format.
  const plans = new Map<string, unknown>();
  const whole = ({ id, document, changedNodes }: z.infer<typeof savedSchema>): unknown => {
    if (!changedNodes) return document;
    if (!plans.has(id)) throw damaged(path, `it changes the plan ${id} without holding it.`);
    const nodes = Object.assign([...nodesOf(plans.get(id))], changedNodes);
    return withNodes(openData(path, document, { schema: abridgedPlan }), nodes);
  };
  return (line) => {
    const batch = openText(path, line, { schema: lineSchema });
    const saved = batch.saved.map((each): Saved => {
      const { kind, id, active } = each;
      const stored = whole(each);
      const document = openData<Document>(path, stored, DOCUMENTS[kind]);
      if (kind === 'plan') plans.set(id, stored);
      return { kind, id, active, document };
    });
    return { ...batch, saved };
  };
}
