import {
  constants,
  copyFileSync,
  existsSync,
  fdatasyncSync,
  fstatSync,
  ftruncateSync,
  mkdirSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { stateName } from '../../machines/states.js';
import { readText, replaceFile, sizeOf, syncFolder, withFile } from '../system/files.js';
import { batchReader, lineOfBatch, type Batch, type Saved } from './batch.js';
import { writeDocument } from './documents.js';
import { unlessDamaged } from './format.js';
import { activeFolder, auditPath, documentPath, journalPath, segment } from './paths.js';
import { StateIndex } from './state-index.js';

/** Makes a batch durable with one sync, however many machines it touches. */
export function appendBatch(stateDir: string, batch: Batch, earlier: Batch[]): void {
  withFile(journalPath(stateDir), 'a', (fd) => {
    writeFileSync(fd, `${lineOfBatch(batch, earlier)}\n`);
    fdatasyncSync(fd);
  });
}

/**
 * The batches that a crash left unapplied, up to the first that is damaged. None was acknowledged, so the work
 * carries on from there. A torn last line is usual after a crash; a journal with other damage is kept aside.
 */
export function readBatches(stateDir: string): Batch[] {
  const path = journalPath(stateDir);
  const lines = (readText(path) ?? '').split('\n').slice(0, -1);
  const batches: Batch[] = [];
  const read = batchReader(path);
  for (const line of lines) {
    const batch = unlessDamaged(() => read(line));
    if (!batch) break;
    batches.push(batch);
  }
  if (batches.length < lines.length) {
    copyFileSync(path, `${path}.damaged`);
    console.error(`signalbox: ${path} is damaged at line ${batches.length + 1}; a copy is kept as ${path}.damaged.`);
  }
  return batches;
}

/** Writes batches out to the files that readers use, then empties the journal. Doing it twice does no harm. */
export function applyBatches(stateDir: string, batches: Batch[]): void {
  const latest = [
    ...new Map(batches.flatMap(({ saved }) => saved.map((each) => [`${each.kind}.${each.id}`, each]))).values(),
  ];
  const touched = new Set<string>();
  const touch = (path: string): void => {
    for (let folder = dirname(path); folder.length >= stateDir.length; folder = dirname(folder)) touched.add(folder);
  };

  appendAudit(stateDir, batches);
  for (const [file, content] of batches.flatMap(({ files }) => Object.entries(files))) {
    replaceFile(join(stateDir, file), content);
    touch(join(stateDir, file));
  }

  // A reader must find whatever a record names, and must see a job end only after its task has.
  const rank = ({ kind, id }: Saved): number =>
    existsSync(documentPath(stateDir, kind, id)) ? (kind === 'job' ? 2 : 1) : 0;
  const ordered = latest.map((each) => ({ ...each, rank: rank(each) })).sort((a, b) => a.rank - b.rank);
  const write = (ranks: number[]): void => {
    for (const { kind, id, document } of ordered.filter((each) => ranks.includes(each.rank))) {
      writeDocument(stateDir, kind, id, document);
      touch(documentPath(stateDir, kind, id));
    }
  };
  write([0, 1]);
  for (const kind of ['task', 'job'] as const) {
    const entries = latest.filter((each) => each.kind === kind);
    new StateIndex(stateDir, kind).write(
      entries.map(({ id, document }) => ({ id, state: stateName(document.snapshot.value) })),
    );
  }
  mkdirSync(activeFolder(stateDir), { recursive: true });
  for (const each of latest) if (markActive(stateDir, each)) touched.add(activeFolder(stateDir));
  write([2]);

  for (const folder of touched) syncFolder(folder);
  withFile(journalPath(stateDir), 'w', fdatasyncSync);
}

/** Returns whether a marker was added. Losing a removal is harmless: the machine is loaded and found at rest. */
export function markActive(stateDir: string, { kind, id, active }: Omit<Saved, 'document'>): boolean {
  const marker = join(activeFolder(stateDir), `${kind}.${segment(id)}`);
  if (existsSync(marker) === active) return false;
  if (active) writeFileSync(marker, '');
  else rmSync(marker);
  return active;
}

function appendAudit(stateDir: string, batches: Batch[]): void {
  const text = batches.map(({ audit }) => audit.text).join('');
  if (!text) return;
  const from = batches[0]?.audit.from ?? sizeOf(auditPath(stateDir));
  withFile(auditPath(stateDir), constants.O_WRONLY | constants.O_CREAT | constants.O_APPEND, (fd) => {
    // What lies beyond is an earlier try at writing these same entries.
    if (fstatSync(fd).size > from) ftruncateSync(fd, from);
    writeFileSync(fd, text);
    fdatasyncSync(fd);
  });
}
