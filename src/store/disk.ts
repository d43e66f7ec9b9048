import { mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Kind } from '../../machines/messages.js';
import { readText, syncFolder } from '../system/files.js';
import { readAuditHead, type AuditHead } from './audit.js';
import type { Batch } from './batch.js';
import { readDocument, type Document } from './documents.js';
import { appendBatch, applyBatches, markActive, readBatches } from './journal.js';
import { StateIndex } from './state-index.js';

/** Where a `Store` keeps what it is given. */
export interface Disk {
  /** For messages, the folder that its files are in. */
  stateDir: string;
  /** The end of the audit chain as it was when the disk was opened. */
  auditHead: AuditHead & { torn: boolean };
  readDocument<K extends Kind>(kind: K, id: string): Document<K> | null;
  readFile(file: string): string | null;
  lastId(kind: 'job' | 'task'): string | null;
  /** Makes a batch durable. `earlier` are those that have not been applied yet. */
  append(batch: Batch, earlier: Batch[]): void;
  /** Makes batches visible to readers. */
  apply(batches: Batch[]): void;
  /** The next supervisor need not load this machine. */
  markInactive(kind: Kind, id: string): void;
}

/** Opens the state folder, and first writes out what a crash has left in the journal. */
export function openDisk(stateDir: string): Disk {
  mkdirSync(stateDir, { recursive: true, mode: 0o700 });
  applyBatches(stateDir, readBatches(stateDir));
  syncFolder(stateDir);
  syncFolder(dirname(stateDir));
  return {
    stateDir,
    auditHead: readAuditHead(stateDir),
    readDocument: (kind, id) => readDocument(stateDir, kind, id),
    readFile: (file) => readText(join(stateDir, file)),
    lastId: (kind) => new StateIndex(stateDir, kind).lastId,
    append: (batch, earlier) => appendBatch(stateDir, batch, earlier),
    apply: (batches) => applyBatches(stateDir, batches),
    markInactive: (kind, id) => void markActive(stateDir, { kind, id, active: false }),
  };
}
