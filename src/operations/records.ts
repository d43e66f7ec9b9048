import type { Kind } from '../../machines/messages.js';
import { currentJob } from '../../machines/task/context.js';
import { missingRecord, readDocument, type Document } from '../store/documents.js';
import { StateIndex } from '../store/state-index.js';
import { Refusal } from '../system/errors.js';
import type { Context } from './context.js';
import type { Damaged } from './views/parts.js';

const PREFIXES = { job: 'j_', task: 'task_' } as const;
const MOST_CANDIDATES = 5;
export const DEFAULT_LIMIT = 20;

type Listed = keyof typeof PREFIXES;

/** The ids that start as typed, with or without their prefix. */
export function idsMatching({ repository }: Context, kind: Listed, typed: string): string[] {
  const start = typed.trim().toLowerCase();
  if (!start) return [];
  const prefix = start.startsWith(PREFIXES[kind]) ? start : PREFIXES[kind] + start;
  return new StateIndex(repository.stateDir, kind).startingWith(prefix, MOST_CANDIDATES);
}

/** Users see both ids of a run, so either is accepted: a task id for its latest job, and a job id for its task. */
function counterpart(context: Context, kind: Listed, typed: string): string | null {
  if (kind === 'job' && typed.startsWith(PREFIXES.task))
    return currentJob(find(context, 'task', typed).snapshot.context);
  if (kind !== 'task' || !typed.startsWith(PREFIXES.job)) return null;
  const job = find(context, 'job', typed).snapshot.context;
  if (job.kind === 'task') return job.subject;
  const hint = `\`signalbox job status ${job.id}\` says what to do next.`;
  throw new Refusal('task_not_found', `${job.id} ran the ${job.kind} ${job.subject}, and not one task.`, hint);
}

export function resolveId(context: Context, kind: Listed, typed: string): string {
  const other = counterpart(context, kind, typed);
  if (other) return other;
  const [id, ...others] = idsMatching(context, kind, typed);
  if (id && others.length === 0) return id;
  const quoted = JSON.stringify(typed.slice(0, 80));
  if (!id)
    throw new Refusal(
      `${kind}_not_found`,
      `There is no ${kind} ${quoted}.`,
      `\`signalbox ${kind} list\` shows the ${kind}s.`,
    );
  throw new Refusal(
    'ambiguous_id',
    `${quoted} matches several ${kind}s: ${[id, ...others].join(', ')}.`,
    'Give more of the id.',
  );
}

/** Reads a record that must exist, because another record names it. Refuses if it is missing. */
export function load<K extends Kind>({ repository: { stateDir } }: Context, kind: K, id: string): Document<K> {
  const document = readDocument(stateDir, kind, id);
  if (document) return document;
  throw missingRecord(stateDir, kind, id);
}

export function find<K extends Listed>(context: Context, kind: K, typed: string): Document<K> {
  return load(context, kind, resolveId(context, kind, typed));
}

/** Reads one item of a list. A record that cannot be read is named in `damaged` and harms no other. */
export function orDamaged<T>(damaged: Damaged, id: string, read: () => T): T[] {
  try {
    return [read()];
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    if (!damaged.some((each) => each.id === id)) damaged.push({ id, message: error.message, hint: error.hint });
    return [];
  }
}

export interface Paging {
  limit?: number;
  cursor?: string;
}

/** One page of a list, reading no further than it must. `read` gives null for a record that does not belong in it. */
export function page<T>(
  entries: Iterable<{ id: string }>,
  read: (id: string) => T | null,
  limit = DEFAULT_LIMIT,
): { items: T[]; next_cursor: string | null; damaged: Damaged } {
  const items: T[] = [];
  const damaged: Damaged = [];
  let last: string | null = null;
  for (const { id } of entries) {
    if (items.length + damaged.length >= limit) return { items, next_cursor: last, damaged };
    for (const item of orDamaged(damaged, id, () => read(id))) if (item !== null) items.push(item);
    last = id;
  }
  return { items, next_cursor: null, damaged };
}
