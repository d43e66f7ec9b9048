import type { Kind } from '../../machines/messages.js';
import type { Batch } from '../../src/store/batch.js';
import type { Disk } from '../../src/store/disk.js';
import { DOCUMENTS } from '../../src/store/documents.js';
import { openText } from '../../src/store/format.js';

/** A disk in memory. Documents are kept as text and read back through the real parser. */
export class MemoryDisk implements Disk {
  readonly stateDir = '/state';
  readonly auditHead = { seq: 0, hash: '', bytes: 0, torn: false };
  readonly documents = new Map<string, string>();
  readonly files = new Map<string, string>();
  audit = '';

  readDocument(kind: Kind, id: string): any {
    const text = this.documents.get(`${kind} ${id}`);
    return text === undefined ? null : openText<unknown>(`${kind} ${id}`, text, DOCUMENTS[kind]);
  }

  readFile = (file: string) => this.files.get(file) ?? null;
  lastId = () => null;
  append = () => undefined;
  markInactive = () => undefined;

  apply(batches: Batch[]) {
    for (const { saved, files, audit } of batches) {
      for (const { kind, id, document } of saved) this.documents.set(`${kind} ${id}`, JSON.stringify(document));
      for (const [file, text] of Object.entries(files)) this.files.set(file, text);
      this.audit += audit.text;
    }
  }
}
