import { createReadStream } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Kind } from '../../machines/messages.js';
import { machines } from '../../machines/step.js';
import { hashEntry, parseEntry } from '../store/audit.js';
import { auditedState, listNames, readDocument } from '../store/documents.js';
import { auditPath, journalPath } from '../store/paths.js';
import { StateIndex } from '../store/state-index.js';
import { liveSupervisor } from '../supervisor/process/discovery.js';
import { Refusal } from '../system/errors.js';
import { sizeOf } from '../system/files.js';
import type { Context } from './context.js';
import { orDamaged } from './records.js';
import type { Damaged } from './views/parts.js';
import type { AuditView } from './views/repository.js';

const MOST_NAMED = 20;
const LOOKS = 30;
const PAUSE_MS = 100;

function broken(problems: string[]): Refusal {
  const more = problems.length > MOST_NAMED ? [`… and ${problems.length - MOST_NAMED} more.`] : [];
  const hint = 'The log or a record was changed outside Signalbox. Restore the state folder from a backup.';
  return new Refusal('audit_broken', [...problems.slice(0, MOST_NAMED), ...more].join('\n'), hint);
}

/** Checks the chain as far as it goes, and can carry on when it has grown. */
class Chain {
  entries = 0;
  hash = '';
  private bytes = 0;
  /** The last line read has no newline: it is being written, or was cut off. */
  torn = false;
  /** The last transition of each machine, by `<kind>.<id>`. */
  readonly transitions = new Map<string, { seq: number; to: unknown }>();

  constructor(readonly path: string) {}

  async readOn(): Promise<void> {
    if (sizeOf(this.path) <= this.bytes) return;
    let rest = '';
    for await (const chunk of createReadStream(this.path, { start: this.bytes, encoding: 'utf8' })) {
      const [first = '', ...others] = (chunk as string).split('\n');
      const lines = [rest + first, ...others];
      rest = lines.pop() ?? '';
      for (const line of lines) this.take(line);
    }
    this.torn = rest !== '';
  }

  private take(line: string): void {
    const entry = parseEntry(line);
    const seq = this.entries + 1;
    const fault = (what: string): Refusal => broken([`${this.path}:${seq}: ${what}`]);
    if (!entry) throw fault('this is not an audit entry.');
    if (entry.seq !== seq) throw fault(`entry ${entry.seq} stands where entry ${seq} belongs.`);
    if (entry.prev !== this.hash) throw fault('it does not follow from the entry before it.');
    if (entry.hash !== hashEntry(entry)) throw fault('its content does not match its hash.');
    if (entry.event === 'transition') this.transitions.set(`${entry.machine}.${entry.id}`, { seq, to: entry.to });
    this.entries = seq;
    this.hash = entry.hash;
    this.bytes += Buffer.byteLength(line) + 1;
  }
}

function storedRecords(stateDir: string): string[] {
  return (Object.keys(machines) as Kind[]).flatMap((kind) => {
    const listed = kind === 'job' || kind === 'task';
    const ids = listed ? [...new StateIndex(stateDir, kind).newest()].map(({ id }) => id) : listNames(stateDir, kind);
    return ids.map((id) => `${kind}.${id}`);
  });
}

function disagreement(stateDir: string, chain: Chain, record: string): string | null {
  const dot = record.indexOf('.');
  const [kind, id] = [record.slice(0, dot) as Kind, record.slice(dot + 1)];
  const damaged: Damaged = [];
  const [document] = orDamaged(damaged, id, () => readDocument(stateDir, kind, id));
  const last = chain.transitions.get(record);
  if (!document) return damaged[0]?.message ?? `The record of ${kind} ${id} is missing.`;
  const state = auditedState(document);
  if (last ? last.seq === document.audited && last.to === state : document.audited === 0) return null;
  const logged = last ? `has it ${String(last.to)} at entry ${last.seq}` : 'has no transition of it';
  return `The ${kind} ${id} is ${state} as of entry ${document.audited}, but the log ${logged}.`;
}

/** Checks the hash chain, and that every record is in the state where the log leaves it. */
export async function verifyAudit({ repository: { stateDir } }: Context): Promise<AuditView> {
  const chain = new Chain(auditPath(stateDir));
  await chain.readOn();
  const records = new Set([...storedRecords(stateDir), ...chain.transitions.keys()]);
  let suspects = [...records];
  for (let look = 1; ; look++) {
    const problems = new Map<string, string>();
    for (const record of suspects) {
      const problem = disagreement(stateDir, chain, record);
      if (problem) problems.set(record, problem);
    }
    // A supervisor writes the log before the records, so while one runs, a mismatch may be gone at the next look.
    const writing = liveSupervisor(stateDir) !== null || sizeOf(journalPath(stateDir)) > 0;
    if (problems.size === 0 && !chain.torn)
      return { valid: true, entries: chain.entries, records: records.size, head: chain.hash || null };
    if (look === LOOKS || (!writing && look > 1))
      throw broken([
        ...(chain.torn ? [`${chain.path}:${chain.entries + 1}: the entry is cut off.`] : []),
        ...problems.values(),
      ]);
    suspects = [...problems.keys()];
    await sleep(PAUSE_MS);
    await chain.readOn();
  }
}
