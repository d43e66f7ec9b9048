import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  truncateSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, describe, expect, jest, test } from '@jest/globals';
import fc from 'fast-check';
import { newJob } from '../../machines/job/context.js';
import { newPlan } from '../../machines/plan/context.js';
import type { Saved } from '../../src/store/batch.js';
import { openDisk } from '../../src/store/disk.js';
import { readDocument, type Document } from '../../src/store/documents.js';
import { expireFiles } from '../../src/store/expire.js';
import { FORMAT } from '../../src/store/format.js';
import { indexPath, journalPath } from '../../src/store/paths.js';
import { StateIndex } from '../../src/store/state-index.js';
import { Store } from '../../src/store/store.js';
import { listFolder, sizeOf } from '../../src/system/files.js';
import { appendLog, LOG_PART_BYTES, readLogEnd } from '../../src/system/log-file.js';

let dir: string;
beforeEach(() => void (dir = mkdtempSync(join(tmpdir(), 'store-'))));
afterEach(() => (jest.restoreAllMocks(), rmSync(dir, { recursive: true })));

const saved = (kind: Saved['kind'], id: string, value: string, context: any): Saved => {
  const document: Document = { format: FORMAT, snapshot: { value, context }, step: 1, audited: 0, history: [] };
  return { kind, id, document, active: false };
};

function job(id: string, status = 'queued'): Saved {
  const origin = { by: 'person', via: 'cli', session: '', root: '', environment: '' } as const;
  return saved('job', id, status, newJob({ id, kind: 'task', subject: '', title: '', origin, parent: null }));
}

const listed = (options = {}) => [...new StateIndex(dir, 'job').newest(options)].map(({ id }) => id);

describe('the journal', () => {
  function crashAfter(count: number): { ids: string[]; journal: Buffer } {
    const store = new Store(openDisk(dir));
    const ids = Array.from({ length: count }, () => store.newId('job'));
    for (const id of ids) store.commit([job(id)]);
    return { ids, journal: readFileSync(journalPath(dir)) };
  }

  test("gives back a plan whole, though it holds only each step's changes", () => {
    const store = new Store(openDisk(dir));
    let nodes = ['a', 'b', 'c'].map((name) => ({
      name,
      digest: name,
      needs: [],
      wave: null,
      rank: 1,
      ranAs: null,
      due: true,
      task: null,
      redUnder: [],
    }));
    for (const name of ['', 'c', 'a']) {
      nodes = nodes.map((node) => (node.name === name ? { ...node, due: false } : node));
      store.commit([saved('plan', 'p', 'running', { ...newPlan('p'), nodes })]);
    }
    new Store(openDisk(dir));
    expect(readDocument(dir, 'plan', 'p')?.snapshot.context.nodes).toEqual(nodes);
  });

  test('cut off anywhere, gives exactly the batches that are whole', () => {
    const { ids, journal } = crashAfter(3);
    const property = fc.property(fc.nat(journal.length), (length) => {
      for (const name of listFolder(dir)) rmSync(join(dir, name), { recursive: true });
      writeFileSync(journalPath(dir), journal.subarray(0, length));
      new Store(openDisk(dir));
      const whole = journal.subarray(0, length).toString().split('\n').length - 1;
      expect(listed()).toEqual(ids.slice(0, whole).reverse());
    });
    fc.assert(property, { seed: 1, numRuns: 20 });
  });

  test.each(['\0\0\0', '{"format":1}', 'null'])('with the line %j is kept aside, and used up to it', (line) => {
    const said = jest.spyOn(console, 'error').mockReturnValue();
    const { ids, journal } = crashAfter(3);
    const damaged = journal.toString().split('\n').with(1, line).join('\n');
    writeFileSync(journalPath(dir), damaged);
    new Store(openDisk(dir));
    expect([listed(), readFileSync(`${journalPath(dir)}.damaged`, 'utf8')]).toEqual([[ids[0]], damaged]);
    expect(said).toHaveBeenCalledWith(expect.stringContaining('journal.log is damaged at line 2'));
  });

  test('of a newer format is refused, untouched', () => {
    const newer = crashAfter(1)
      .journal.toString()
      .replace(`"format":${FORMAT}`, `"format":${FORMAT + 1}`);
    writeFileSync(journalPath(dir), newer);
    expect(() => new Store(openDisk(dir))).toThrow(expect.objectContaining({ code: 'newer_format' }));
    expect(readFileSync(journalPath(dir), 'utf8')).toBe(newer);
  });
});

describe.each<[string, (path: string, text: string) => void]>([
  ['deleted', (path) => rmSync(path)],
  ['emptied', (path) => truncateSync(path)],
  ['cut inside a line', (path) => truncateSync(path, 100)],
  ['cut between lines', (path, text) => truncateSync(path, text.indexOf('\n') + 1)],
  ['zeroed', (path, text) => writeFileSync(path, Buffer.alloc(text.length))],
  ['zeroed in the middle', (path, text) => writeFileSync(path, Buffer.from(text).fill(0, 70, 130))],
])('an index that is %s', (_, damage) => {
  function damaged() {
    const store = new Store(openDisk(dir));
    const ids = Array.from({ length: 4 }, () => store.newId('job'));
    store.commit(ids.map((id, index) => job(id, index === 1 ? 'failed' : 'completed')));
    store.writeOut();
    const text = readFileSync(indexPath(dir, 'job'), 'utf8');
    damage(indexPath(dir, 'job'), text);
    return { store, ids, text };
  }

  test('hides nothing from a reader, and the next supervisor writes it anew', () => {
    const { ids, text } = damaged();
    expect([listed(), listed({ states: ['failed'] })]).toEqual([ids.toReversed(), [ids[1]]]);
    expect(new StateIndex(dir, 'job').startingWith(ids[2]!, 5)).toEqual([ids[2]]);
    new Store(openDisk(dir));
    expect(readFileSync(indexPath(dir, 'job'), 'utf8')).toBe(text);
  });

  test('is written anew by a supervisor at work', () => {
    const { store, text } = damaged();
    const id = store.newId('job');
    store.commit([job(id)]);
    store.writeOut();
    expect(readFileSync(indexPath(dir, 'job'), 'utf8').replace(/ +/g, ' ')).toBe(
      `${text.slice(0, -1).replace(/ +/g, ' ')}${id} queued \n\n`,
    );
  });
});

test('old keys and verdicts expire, and are looked for once a day', async () => {
  const put = (file: string, days: number) => {
    mkdirSync(join(dir, file, '..'), { recursive: true });
    writeFileSync(join(dir, file), '{}');
    const time = Date.now() / 1000 - days * 86_400;
    utimesSync(join(dir, file), time, time);
    return file;
  };
  const files = [put('keys/old', 8), put('keys/new', 6), put('verdicts/old', 31), put('verdicts/new', 29)];
  await expireFiles(dir);
  files.push(put('keys/late', 8));
  await expireFiles(dir);
  expect(files.filter((file) => existsSync(join(dir, file)))).toEqual(['keys/new', 'verdicts/new', 'keys/late']);
});

test('a log keeps its newest lines in two bounded parts', () => {
  const path = join(dir, 'output.log');
  const line = 'x'.repeat(LOG_PART_BYTES / 4);
  for (let number = 1; number <= 20; number++) appendLog(path, [`${line} ${number}`]);
  expect(listFolder(dir)).toEqual(['output.log', 'output.log.older']);
  expect(sizeOf(path) + sizeOf(`${path}.older`)).toBeLessThan(2.5 * LOG_PART_BYTES);
  expect(readLogEnd(path, 4).text).toBe(' 20\n');
});

test('a long index gives the few entries of a state, wherever its pages break', () => {
  const ids = Array.from({ length: 4500 }, (_, index) => `j_${String(index).padStart(12, '0')}`);
  fc.assert(
    fc.property(fc.subarray([0, 403, 404, 1023, 1024, 1427, 1428, 2452, 3475, 3476, 4499]), (failed) => {
      const stateOf = (index: number) => (failed.includes(index) ? 'failed' : 'completed');
      const lines = ids.map((id, index) => `${(id.padEnd(20) + stateOf(index)).padEnd(55)}\n`);
      writeFileSync(indexPath(dir, 'job'), `${lines.join('')}\n`);
      expect(listed({ states: ['failed'] })).toEqual(failed.map((index) => ids[index]).reverse());
    }),
    { seed: 1, numRuns: 40 },
  );
});

test('a state of any depth or length is indexed beside the others', () => {
  const long = 'delivering.pull_request.waiting_for_review.changes_requested';
  const index = new StateIndex(dir, 'task');
  const states = ['pending', long, 'done.merged'];
  index.write([]);
  index.write(states.map((state, at) => ({ id: `task_00${at}`, state })));
  const found = (...wanted: string[]) => [...index.newest({ states: wanted })].map(({ id }) => id);
  expect([found(long), found('delivering.pull_request.'), found('done.')]).toEqual([
    ['task_001'],
    ['task_001'],
    ['task_002'],
  ]);
});
