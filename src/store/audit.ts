import * as z from 'zod/mini';
import { sha256 } from '../system/digest.js';
import { sizeOf } from '../system/files.js';
import { readRange } from '../system/log-file.js';
import { auditPath } from './paths.js';

const auditEntrySchema = z.looseObject({
  seq: z.int(),
  at: z.string(),
  event: z.string(),
  machine: z.string(),
  id: z.string(),
  prev: z.string(),
  hash: z.string(),
});

export type AuditEntry = z.infer<typeof auditEntrySchema>;

/** The end of the chain: where the next entry goes, and what it follows. */
export interface AuditHead {
  seq: number;
  hash: string;
  bytes: number;
}

/** Entries are kept well below this, so the last one is always found in one read. */
const LAST_ENTRY_BYTES = 1024 * 1024;

export function hashEntry(entry: object): string {
  const { hash, ...hashed } = entry as { hash?: string };
  return sha256(JSON.stringify(hashed));
}

export function parseEntry(line: string): AuditEntry | null {
  try {
    const entry: unknown = JSON.parse(line);
    // The parsed copy would have its keys in another order, and so another hash.
    return auditEntrySchema.safeParse(entry).success ? (entry as AuditEntry) : null;
  } catch {
    return null;
  }
}

/** A damaged end is left where it is for `audit verify` to report, and the chain goes on from the last whole entry. */
export function readAuditHead(stateDir: string): AuditHead & { torn: boolean } {
  const bytes = sizeOf(auditPath(stateDir));
  const end = readRange(auditPath(stateDir), Math.max(0, bytes - LAST_ENTRY_BYTES), bytes).toString('utf8');
  const last = parseEntry(end.split('\n').findLast((line) => parseEntry(line)) ?? '');
  return { seq: last?.seq ?? 0, hash: last?.hash ?? '', bytes, torn: bytes > 0 && !end.endsWith('\n') };
}

export function chain(head: AuditHead, facts: object): { head: AuditHead; line: string } {
  const entry = { seq: head.seq + 1, at: new Date().toISOString(), ...facts, prev: head.hash };
  const hash = hashEntry(entry);
  const line = `${JSON.stringify({ ...entry, hash })}\n`;
  return { head: { seq: entry.seq, hash, bytes: head.bytes + Buffer.byteLength(line) }, line };
}
