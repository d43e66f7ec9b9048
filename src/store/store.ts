import { mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Kind } from '../../machines/messages.js';
import { digest } from '../system/digest.js';
import { readText, syncFolder } from '../system/files.js';
import { chain, readAuditHead, type AuditHead } from './audit.js';
import { readBlob } from './documents.js';
import { nextId } from './ids.js';
import { appendBatch, applyBatches, readBatches, type Batch, type Saved } from './journal.js';
import { blobFile } from './paths.js';
import { StateIndex } from './state-index.js';

const BLOBS_KEPT = 256;

/** The writing side of the state folder. Only the supervisor, which holds the lock, has one. */
export class Store {
  private head: AuditHead;
  private open: Pick<Batch, 'files' | 'audit'>;
  private unapplied: Batch[] = [];
  private readonly blobs = new Map<string, unknown>();
  private readonly lastIds = new Map<string, string>();

  constructor(readonly stateDir: string) {
    mkdirSync(stateDir, { recursive: true, mode: 0o700 });
    applyBatches(stateDir, readBatches(stateDir));
    syncFolder(stateDir);
    syncFolder(dirname(stateDir));
    const { torn, ...head } = readAuditHead(stateDir);
    this.open = { files: {}, audit: { from: head.bytes, text: torn ? '\n' : '' } };
    this.head = { ...head, bytes: head.bytes + this.open.audit.text.length };
  }

  newId(kind: 'job' | 'task'): string {
    const last = this.lastIds.get(kind) ?? new StateIndex(this.stateDir, kind).lastId;
    const id = nextId(kind, last);
    this.lastIds.set(kind, id);
    return id;
  }

  /** Returns the entry's number. */
  audit(machine: Kind | 'errand', id: string, event: string, data: object): number {
    const { head, line } = chain(this.head, { event, machine, id, ...data });
    this.head = head;
    this.open.audit.text += line;
    return head.seq;
  }

  putFile(file: string, content: string): void {
    this.open.files[file] = content;
  }

  file(file: string): string | null {
    const batch = [this.open, ...this.unapplied].find(({ files }) => file in files);
    return batch?.files[file] ?? readText(join(this.stateDir, file));
  }

  putBlob(value: object): string {
    const blob = digest(value);
    if (!this.blobs.has(blob)) this.putFile(blobFile(blob), JSON.stringify(value));
    this.remember(blob, value);
    return blob;
  }

  blob<T>(blob: string): T {
    const pending = (): Pick<Batch, 'files'> | undefined =>
      [this.open, ...this.unapplied].find(({ files }) => blobFile(blob) in files);
    const value =
      this.blobs.get(blob) ??
      (pending() ? (JSON.parse(this.file(blobFile(blob)) ?? '') as T) : readBlob<T>(this.stateDir, blob));
    this.remember(blob, value);
    return value as T;
  }

  /** After this, the documents and all that was put or audited survive a crash. */
  commit(saved: Saved[]): void {
    if (saved.length === 0 && !this.open.audit.text && Object.keys(this.open.files).length === 0) return;
    this.unapplied.push(appendBatch(this.stateDir, { saved, ...this.open }, this.unapplied));
    this.open = { files: {}, audit: { from: this.head.bytes, text: '' } };
  }

  /** After this, readers see all that was committed. */
  publish(): void {
    if (this.unapplied.length === 0) return;
    applyBatches(this.stateDir, this.unapplied);
    this.unapplied = [];
  }

  private remember(blob: string, value: unknown): void {
    this.blobs.delete(blob);
    this.blobs.set(blob, value);
    if (this.blobs.size > BLOBS_KEPT) this.blobs.delete(this.blobs.keys().next().value ?? '');
  }
}
