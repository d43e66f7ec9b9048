import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { Kind } from '../../machines/messages.js';
import { digest } from '../system/digest.js';
import { chain, type AuditHead } from './audit.js';
import type { Batch, Saved } from './batch.js';
import { BLOBS, type BlobKind, type Blobs } from './blobs.js';
import type { Disk } from './disk.js';
import { damaged, FORMAT, openText, unlessDamaged, type Shape } from './format.js';
import { nextId } from './ids.js';
import { readLessons, type Lesson } from './lessons.js';
import { blobFile } from './paths.js';

const BLOBS_KEPT = 256;

/** The writing side of the state folder. Only the supervisor, which holds the lock, has one. */
export class Store {
  private head: AuditHead;
  private open: Pick<Batch, 'files' | 'audit'>;
  private unapplied: Batch[] = [];
  private readonly blobs = new Map<string, unknown>();
  private readonly lastIds = new Map<string, string>();

  constructor(readonly disk: Disk) {
    const { torn, ...head } = disk.auditHead;
    this.open = { files: {}, audit: { from: head.bytes, text: torn ? '\n' : '' } };
    this.head = { ...head, bytes: head.bytes + this.open.audit.text.length };
  }

  newId(kind: 'job' | 'task'): string {
    const id = nextId(kind, this.lastIds.get(kind) ?? this.disk.lastId(kind));
    this.lastIds.set(kind, id);
    return id;
  }

  /** Returns the entry's number. `errand` stands for a request that has no job. */
  audit(machine: Kind | 'errand', id: string, event: string, data: object): number {
    const { head, line } = chain(this.head, { event, machine, id, ...data });
    this.head = head;
    this.open.audit.text += line;
    return head.seq;
  }

  /** `file` is relative to the state folder. It is stored with the next commit. */
  putFile(file: string, content: string): void {
    this.open.files[file] = content;
  }

  /** Null when there is no such file, stored or about to be. */
  file<T>(file: string, shape: Shape<T>): T | null {
    const batch = [...this.unapplied, this.open].findLast(({ files }) => file in files);
    const text = batch?.files[file] ?? this.disk.readFile(file);
    return text === null ? null : openText(join(this.disk.stateDir, file), text, shape);
  }

  /**
   * Stores a blob and gives its name. If the blob named `earlier` has the same content, that name is kept:
   * an older Signalbox may have named it otherwise, and a new name would count as a new version.
   */
  putBlob<K extends BlobKind>(kind: K, given: Blobs[K], earlier?: string): string {
    const value = BLOBS[kind].schema.parse(given);
    if (
      earlier &&
      isDeepStrictEqual(
        value,
        unlessDamaged(() => this.blob(kind, earlier)),
      )
    )
      return earlier;
    const name = digest(value);
    if (!this.blobs.has(name)) this.putFile(blobFile(name), JSON.stringify({ format: FORMAT, ...value }));
    this.remember(name, value);
    return name;
  }

  blob<K extends BlobKind>(kind: K, name: string): Blobs[K] {
    const value = (this.blobs.get(name) as Blobs[K] | undefined) ?? this.file(blobFile(name), BLOBS[kind]);
    if (!value) throw damaged(join(this.disk.stateDir, blobFile(name)), 'it is missing.');
    this.remember(name, value);
    return value;
  }

  lessons(): Lesson[] {
    return readLessons((file, shape) => this.file(file, shape));
  }

  /** Gives a function that takes back all that is put or audited from now on. No commit may come between. */
  savepoint(): () => void {
    const [head, files, audit] = [this.head, { ...this.open.files }, { ...this.open.audit }];
    return () => {
      // A blob in memory counts as stored, and would not be written when it is next put.
      this.blobs.clear();
      this.head = head;
      this.open = { files, audit };
    };
  }

  /** After this, the documents and all that was put or audited survive a crash. */
  commit(saved: Saved[]): void {
    if (saved.length === 0 && !this.open.audit.text && Object.keys(this.open.files).length === 0) return;
    const batch = { saved, ...this.open };
    this.disk.append(batch, this.unapplied);
    this.unapplied.push(batch);
    this.open = { files: {}, audit: { from: this.head.bytes, text: '' } };
  }

  /** After this, readers see all that was committed. */
  writeOut(): void {
    if (this.unapplied.length === 0) return;
    this.disk.apply(this.unapplied);
    this.unapplied = [];
  }

  private remember(name: string, value: unknown): void {
    this.blobs.delete(name);
    this.blobs.set(name, value);
    if (this.blobs.size > BLOBS_KEPT) this.blobs.delete(this.blobs.keys().next().value ?? '');
  }
}
