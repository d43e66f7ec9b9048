import { existsSync, fdatasyncSync, readSync, rmSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { stateName } from '../../machines/states.js';
import { Refusal } from '../system/errors.js';
import { listFolder, replaceFile, sizeOf, withFile } from '../system/files.js';
import { readRange } from '../system/log-file.js';
import { readDocument } from './documents.js';
import { indexPath } from './paths.js';

const ID_WIDTH = 20;
const WIDTH = 56;
/** A longer state is cut, so it may be found under a prefix that it lacks. Its record has the whole name. */
const STATE_WIDTH = WIDTH - ID_WIDTH - 1;
const PAGE = 1024;
/** Follows the last line, so that a file cut short between two lines is noticed too. */
const END = '\n';
const LINES = /^(?:(?:j|task)_[\w .]+\n)*$/;
const ID = /^(?:j|task)_\w{1,14}$/;

export interface IndexLine {
  id: string;
  /** The dotted state. For a job, that is its status. */
  state: string;
}

class DamagedIndex extends Error {}

/**
 * All jobs or all tasks in the order of their ids, as lines of equal width, so that lists and look-ups
 * by prefix need not read a folder that grows with history. The records are the truth: where the index is lost
 * or damaged, a reader works it out from them, and the supervisor writes it anew.
 */
export class StateIndex {
  private readonly path: string;
  private standIn: string | null = null;

  constructor(
    private readonly stateDir: string,
    private readonly kind: 'job' | 'task',
  ) {
    this.path = indexPath(stateDir, kind);
  }

  get lastId(): string | null {
    return this.mending(() => (this.length > 0 ? this.at(this.length - 1).id : null));
  }

  startingWith(prefix: string, most: number): string[] {
    return this.mending(() => {
      const from = this.position(prefix);
      const positions = Array.from({ length: Math.min(most, this.length - from) }, (_, index) => from + index);
      return positions.map((position) => this.at(position).id).filter((id) => id.startsWith(prefix));
    });
  }

  /** Newest first. `states` are prefixes such as `failed` or `halted.`; `before` is an id to continue from. */
  *newest({ states = [''], before }: { states?: string[]; before?: string } = {}): Generator<IndexLine> {
    const prefixes = states.map((state) => state.slice(0, STATE_WIDTH));
    for (let cursor = before; ;) {
      const page = this.mending(() => {
        const end = this.skipOthers(cursor ? this.position(cursor) : this.length, prefixes);
        const lines = this.read(Math.max(0, end - PAGE), end);
        if (lines && cursor && entryOf(lines, 0).id >= cursor) throw new DamagedIndex();
        return lines;
      });
      if (!page) return;
      cursor = entryOf(page, 0).id;
      for (let offset = page.length - WIDTH; offset >= 0; offset -= WIDTH) {
        if (prefixes.some((state) => page.startsWith(state, offset + ID_WIDTH))) yield entryOf(page, offset);
      }
    }
  }

  /** Updates entries in place and appends new ones, whose ids must be later than all others. */
  write(entries: IndexLine[]): void {
    try {
      if (!this.isWhole) throw new DamagedIndex();
      if (entries.length > 0) withFile(this.path, 'r+', (fd) => this.update(fd, entries));
    } catch (error) {
      if (!(error instanceof DamagedIndex) && existsSync(this.path)) throw error;
      replaceFile(this.path, this.fromRecords(entries) + END);
    }
  }

  private update(fd: number, entries: IndexLine[]): void {
    for (const entry of entries.toSorted((a, b) => (a.id < b.id ? -1 : 1))) {
      const position = this.position(entry.id);
      const appends = position === this.length;
      if (!appends && this.at(position).id !== entry.id) throw new DamagedIndex();
      const text = lineOf(entry) + (appends ? END : '');
      if (writeSync(fd, text, position * WIDTH) < text.length) throw new DamagedIndex();
    }
    fdatasyncSync(fd);
  }

  private mending<T>(read: () => T): T {
    try {
      return read();
    } catch (error) {
      if (!(error instanceof DamagedIndex)) throw error;
      // A missing index makes the supervisor rebuild it from the records.
      rmSync(this.path, { force: true });
      this.standIn = this.fromRecords([]);
      return read();
    }
  }

  /** `newer` entries stand for records that are about to be written. */
  private fromRecords(newer: IndexLine[]): string {
    const states = new Map(newer.map(({ id, state }) => [id, state]));
    const stateOf = (id: string): string | null => {
      try {
        const document = readDocument(this.stateDir, this.kind, id);
        return document && stateName(document.snapshot.value);
      } catch (error) {
        if (error instanceof Refusal) return 'unreadable';
        throw error;
      }
    };
    const ids = new Set([...listFolder(join(this.stateDir, `${this.kind}s`)), ...states.keys()]);
    const lines = [...ids].sort().map((id) => {
      const state = ID.test(id) && (states.get(id) ?? stateOf(id));
      return state ? lineOf({ id, state }) : '';
    });
    return lines.join('');
  }

  /** Passes back over pages that hold none of the states, and no hole. One buffer and no strings keep that quick. */
  private skipOthers(from: number, states: string[]): number {
    if (this.standIn !== null || from <= PAGE) return from;
    const page = Buffer.allocUnsafe(PAGE * WIDTH);
    return withFile(this.path, 'r', (fd) => {
      for (let end = from; ; end -= PAGE) {
        if (end <= PAGE) return end;
        readSync(fd, page, 0, page.length, (end - PAGE) * WIDTH);
        if (page.includes(0) || states.some((state) => page.includes(state))) return end;
      }
    });
  }

  private get isWhole(): boolean {
    return sizeOf(this.path) % WIDTH === END.length;
  }

  private get length(): number {
    if (this.standIn !== null) return this.standIn.length / WIDTH;
    if (!this.isWhole) throw new DamagedIndex();
    return Math.floor(sizeOf(this.path) / WIDTH);
  }

  private at(position: number): IndexLine {
    return entryOf(this.read(position, position + 1), 0);
  }

  /** Where an id is, or would go. Most look-ups are for recent ids, so the last page is read whole. */
  private position(id: string): number {
    const { length } = this;
    const recentFrom = Math.max(0, length - 256);
    const recent = this.read(recentFrom, length);
    let [low, high] = [recent && entryOf(recent, 0).id <= id ? recentFrom : 0, length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      const entry = middle >= recentFrom ? entryOf(recent, (middle - recentFrom) * WIDTH) : this.at(middle);
      if (entry.id < id) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  private read(from: number, to: number): string {
    if (this.standIn !== null) return this.standIn.slice(from * WIDTH, to * WIDTH);
    const page = readRange(this.path, from * WIDTH, to * WIDTH).toString('latin1');
    if (page.length === (to - from) * WIDTH && LINES.test(page)) return page;
    throw new DamagedIndex();
  }
}

const lineOf = ({ id, state }: IndexLine): string =>
  `${(id.padEnd(ID_WIDTH) + state.slice(0, STATE_WIDTH)).padEnd(WIDTH - 1)}\n`;

function entryOf(page: string, offset: number): IndexLine {
  return {
    id: page.slice(offset, offset + ID_WIDTH).trim(),
    state: page.slice(offset + ID_WIDTH, offset + WIDTH).trim(),
  };
}
