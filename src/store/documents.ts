import { join } from 'node:path';
import { LowSync, type SyncAdapter } from 'lowdb';
import * as z from 'zod/mini';
import type { Kind } from '../../machines/messages.js';
import { machines, stateName, type Snapshot } from '../../machines/step.js';
import { messageOf, Refusal } from '../system/errors.js';
import { listFolder, readText, replaceFile } from '../system/files.js';
import { activeFolder, blobFile, documentPath } from './paths.js';

export const FORMAT = 1;

export interface Transition {
  state: string;
  event: string;
  at: number;
}

export interface Document<K extends Kind = Kind> {
  format: number;
  snapshot: Snapshot<K>;
  /** Counts the states entered. It keys the state's effect. */
  step: number;
  /** The audit entry of its latest transition. */
  audited: number;
  history: Transition[];
}

const list = z.array(z.unknown());
const ids = z.array(z.string());

const CONTEXTS: Record<Kind, z.ZodMiniType> = {
  job: z.looseObject({
    id: z.string(),
    subject: z.string(),
    origin: z.looseObject({}),
    spend: z.looseObject({}),
    usage: list,
  }),
  task: z.looseObject({
    id: z.string(),
    jobs: ids,
    version: z.looseObject({ blob: z.string() }),
    attempts: z.int(),
    usage: list,
  }),
  train: z.looseObject({ target: z.string(), waiting: list, suspects: list, batch: list }),
  plan: z.looseObject({ name: z.string(), jobs: ids, nodes: list }),
  queue: z.looseObject({ name: z.string(), position: z.int(), jobs: ids, entries: list, finished: list }),
};

const versioned = z.looseObject({ format: z.int() });
const envelope = z.object({
  format: z.literal(FORMAT),
  snapshot: z.object({ value: z.union([z.string(), z.record(z.string(), z.string())]), context: z.unknown() }),
  step: z.int(),
  audited: z.int(),
  history: z.array(z.object({ state: z.string(), event: z.string(), at: z.number() })),
});

function damaged(path: string, cause: string): Refusal {
  const hint = 'Restore that file from a backup, or delete its folder to give it up. Other records are unaffected.';
  return new Refusal('damaged_record', `The record ${path} is damaged: ${cause}`, hint);
}

export const missingRecord = (stateDir: string, kind: Kind, id: string): Refusal =>
  damaged(documentPath(stateDir, kind, id), 'it is missing.');

/** One damaged record must not stop the others. */
export function pastDamage<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch (error) {
    return void console.error(`signalbox: ${messageOf(error)}`);
  }
}

export function parseJson(path: string, text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw damaged(path, 'it is not JSON.');
  }
}

export function refuseNewerFormat(path: string, data: unknown): void {
  const format = versioned.safeParse(data).data?.format ?? FORMAT;
  if (format <= FORMAT) return;
  const message = `The record ${path} has format ${format}, and this Signalbox reads format ${FORMAT}.`;
  throw new Refusal('newer_format', message, 'Upgrade Signalbox. The record has not been touched.');
}

/** lowdb's own file adapters neither sync nor check what they read. */
class DurableAdapter<K extends Kind> implements SyncAdapter<Document<K> | null> {
  constructor(
    private readonly kind: K,
    private readonly path: string,
  ) {}

  read(): Document<K> | null {
    const text = readText(this.path);
    if (text === null) return null;
    const data = parseJson(this.path, text);
    refuseNewerFormat(this.path, data);
    try {
      const { snapshot } = envelope.parse(data);
      CONTEXTS[this.kind].parse(snapshot.context);
      machines[this.kind].getStateNodeById(`${this.kind}.${stateName(snapshot.value)}`);
    } catch (error) {
      throw damaged(this.path, error instanceof z.core.$ZodError ? 'parts are missing.' : messageOf(error));
    }
    return data as Document<K>;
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

/** Blobs are named by the digest of their content, and never change. */
export function readBlob<T>(stateDir: string, blob: string): T {
  const path = join(stateDir, blobFile(blob));
  const text = readText(path);
  if (text === null) throw damaged(path, 'it is missing.');
  return parseJson(path, text) as T;
}

/** The names of all plans, queues or trains. Jobs and tasks are many, and have a catalogue. */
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
