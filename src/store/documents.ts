// A machine's `state.json`. One of an earlier format is upgraded as it is read, and written so at its next step.

import { join } from 'node:path';
import { LowSync, type SyncAdapter } from 'lowdb';
import type { StateValue } from 'xstate';
import * as z from 'zod/mini';
import { upgradeSnapshot } from '../../machines/format-1.js';
import { jobContextSchema } from '../../machines/job/context.js';
import type { Kind } from '../../machines/messages.js';
import { planContextSchema } from '../../machines/plan/context.js';
import { queueContextSchema } from '../../machines/queue/context.js';
import { number } from '../../machines/schemas.js';
import { isStateOf, stateName } from '../../machines/states.js';
import { machines, type Contexts, type Snapshot } from '../../machines/step.js';
import { taskContextSchema } from '../../machines/task/context.js';
import { trainContextSchema } from '../../machines/train/context.js';
import { text } from '../agents/fields.js';
import type { Refusal } from '../system/errors.js';
import { listFolder, replaceFile } from '../system/files.js';
import { damaged, FORMAT, readStored, type Shape } from './format.js';
import { activeFolder, documentPath } from './paths.js';

const transitionSchema = z.object({ state: text, event: text, at: number });

const envelope = {
  format: z.literal(FORMAT),
  /** Counts the states entered. It keys the state's effect. */
  step: number,
  /** The audit entry of its latest transition. */
  audited: number,
  history: z.array(transitionSchema),
};

export type Transition = z.infer<typeof transitionSchema>;
export type Document<K extends Kind = Kind> = z.infer<z.ZodMiniObject<typeof envelope>> & { snapshot: Snapshot<K> };

/** The event in a history by which an upgrade moved a machine to a state that its old format lacked. */
const UPGRADED = 'upgraded';

function fromFormat1(old: Document): Document {
  const document = { ...old, format: FORMAT, snapshot: upgradeSnapshot(old.snapshot) } as const;
  const state = stateName(document.snapshot.value);
  if (state === stateName(old.snapshot.value)) return document;
  const history = [...old.history, { state, event: UPGRADED, at: old.history.at(-1)?.at ?? 0 }];
  return { ...document, step: old.step + 1, history };
}

/** The state in which the audit log should have the machine. An upgrade is no transition, so the log lacks it. */
export function auditedState({ snapshot, history }: Document): string | undefined {
  return history.at(-1)?.event === UPGRADED ? history.at(-2)?.state : stateName(snapshot.value);
}

function shapeOf<K extends Kind>(kind: K, context: z.ZodMiniType<Contexts[K]>): Shape<Document<K>> {
  const isState = (value: unknown): boolean => isStateOf(machines[kind], value);
  const snapshot = z.object({ value: z.custom<StateValue>(isState), context });
  return { schema: z.object({ ...envelope, snapshot }), upgrades: { 1: fromFormat1 } };
}

export const DOCUMENTS: { [K in Kind]: Shape<Document<K>> } = {
  job: shapeOf('job', jobContextSchema),
  task: shapeOf('task', taskContextSchema),
  train: shapeOf('train', trainContextSchema),
  plan: shapeOf('plan', planContextSchema),
  queue: shapeOf('queue', queueContextSchema),
};

export const missingRecord = (stateDir: string, kind: Kind, id: string): Refusal =>
  damaged(documentPath(stateDir, kind, id), 'it is missing.');

/** lowdb's own file adapters neither sync nor check what they read. */
class DurableAdapter<K extends Kind> implements SyncAdapter<Document<K> | null> {
  constructor(
    private readonly kind: K,
    private readonly path: string,
  ) {}

  read(): Document<K> | null {
    return readStored(this.path, DOCUMENTS[this.kind]);
  }

  write(document: Document<K> | null): void {
    replaceFile(this.path, JSON.stringify(document));
  }
}

function open<K extends Kind>(
  stateDir: string,
  kind: K,
  id: string,
  data: Document<K> | null,
): LowSync<Document<K> | null> {
  return new LowSync(new DurableAdapter(kind, documentPath(stateDir, kind, id)), data);
}

/** Null when there is no such record. A damaged one is a `Refusal` that names it. */
export function readDocument<K extends Kind>(stateDir: string, kind: K, id: string): Document<K> | null {
  const db = open(stateDir, kind, id, null);
  db.read();
  return db.data;
}

export function writeDocument(stateDir: string, kind: Kind, id: string, document: Document): void {
  open(stateDir, kind, id, document).write();
}

/** The names of all plans, queues or trains. Jobs and tasks are many, and have an index. */
export function listNames(stateDir: string, kind: Exclude<Kind, 'job' | 'task'>): string[] {
  return listFolder(join(stateDir, `${kind}s`)).map(decodeURIComponent);
}

export function listActive(stateDir: string): { kind: Kind; id: string }[] {
  return listFolder(activeFolder(stateDir))
    .sort()
    .map((name) => {
      const dot = name.indexOf('.');
      return { kind: name.slice(0, dot) as Kind, id: decodeURIComponent(name.slice(dot + 1)) };
    });
}
