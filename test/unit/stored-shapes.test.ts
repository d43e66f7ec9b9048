import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import * as library from '../../machines/index.js';
import type { Kind } from '../../machines/messages.js';
import { BLOBS } from '../../src/store/blobs.js';
import { DOCUMENTS } from '../../src/store/documents.js';
import { FORMAT, openData } from '../../src/store/format.js';
import { play } from '../machines/fixtures.js';

const FOLDER = new URL('../fixtures/state/format-1/', import.meta.url);
const KINDS = Object.keys(DOCUMENTS) as Kind[];

const files = readdirSync(FOLDER, { recursive: true, encoding: 'utf8' })
  .filter((name) => name.endsWith('.json'))
  .flatMap((name) => stateFilesIn(JSON.parse(readFileSync(new URL(name, FOLDER), 'utf8'))));

function stateFilesIn(packed: any): [string, string][] {
  return Object.entries<any>(packed).flatMap(([path, content]): [string, string][] => {
    if (typeof content === 'string') return path.endsWith('/state.json') ? [[path, content]] : [];
    return content && typeof content === 'object' ? stateFilesIn(content) : [];
  });
}

const documentsOf = (kind: Kind): any[] =>
  files.flatMap(([path, text]) => (path.includes(`/signalbox/${kind}s/`) ? JSON.parse(text) : []));
const open = (kind: Kind, data: unknown): any => openData<unknown>('state.json', data, DOCUMENTS[kind]);

function valuesOf(value: any): unknown[] {
  return value && typeof value === 'object' ? Object.values(value).flatMap(valuesOf) : [value];
}

function pathsOf(value: any): string[][] {
  if (!value || typeof value !== 'object' || Array.isArray(value)) return [];
  return Object.entries(value).flatMap(([key, inner]) => [[key], ...pathsOf(inner).map((path) => [key, ...path])]);
}

test.each(KINDS)('every %s of format 1 opens with all its texts, and opens alike once it is saved again', (kind) => {
  const documents = documentsOf(kind);
  expect(documents.length).toBeGreaterThan(0);
  for (const old of documents) {
    const opened = open(kind, old);
    // These were words for what is now a state, a union or a structure.
    const { intent, streak, pendingReview, owedReview, nodes, ...same } = old.snapshot.context;
    const kept = new Set(valuesOf(opened));
    expect(
      valuesOf(same).filter((value) => typeof value === 'string' && !kept.has(value) && value !== same.ending?.kind),
    ).toEqual([]);
    expect(open(kind, JSON.parse(JSON.stringify(opened)))).toEqual(opened);
  }
});

test('a task that lacks any one of its fields is damaged, and the message names the field', () => {
  const document = open(
    'task',
    documentsOf('task').find(({ snapshot }) => snapshot.value.halted === 'blocker'),
  );
  const paths = pathsOf(document.snapshot.context).filter(([part, field]) => part !== 'version' || field !== 'gates');
  expect(paths.length).toBeGreaterThan(80);
  for (const path of paths) {
    const lacking = structuredClone(document);
    delete path.slice(0, -1).reduce((value, key) => value[key], lacking.snapshot.context)[path.at(-1)!];
    expect(() => open('task', lacking)).toThrow(`is damaged: snapshot.context.${path.join('.')}`);
  }
});

test.each([
  null,
  7,
  'nowhere',
  { halted: null },
  { halted: 'tired' },
  'halted',
  'halted.blocker',
  'toString',
  { halted: 'blocker', done: 'merged' },
  [],
])('the state %j is damage', (value) => {
  const [document] = documentsOf('task');
  for (const stored of [document, open('task', document)])
    expect(() => open('task', { ...stored, snapshot: { ...stored.snapshot, value } })).toThrow('is damaged');
});

test('whatever has a newer format is refused as such', () => {
  for (const shape of [...Object.values(DOCUMENTS), ...Object.values(BLOBS)])
    expect(() => openData<unknown>('file', { format: FORMAT + 1 }, shape)).toThrow(
      expect.objectContaining({ code: 'newer_format' }),
    );
});

test('the library takes a snapshot straight from a file of format 1', () => {
  for (const { snapshot } of documentsOf('task')) {
    const current = open('task', { ...documentsOf('task')[0], snapshot }).snapshot;
    expect(library.acceptedMoves(snapshot, 0)).toEqual(library.acceptedMoves(current, 0));
    expect(library.taskOutcome(library.standing(snapshot))).toEqual(library.taskOutcome(library.standing(current)));
    expect(library.step('task', snapshot, { type: 'noted', note: 'n', at: 0 })?.snapshot.context).toEqual(
      play('task', current, { type: 'noted', note: 'n' }).context,
    );
  }
});
