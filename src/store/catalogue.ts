import { constants, fdatasyncSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { sizeOf, withFile } from '../system/files.js';
import { readRange } from '../system/log-file.js';

const ID_WIDTH = 20;
const WIDTH = 56;
const PAGE = 2048;

export interface Entry {
  id: string;
  /** The dotted state. For a job, that is its status. */
  state: string;
}

/**
 * All jobs or all tasks in the order of their ids, as lines of equal width, so that lists and look-ups
 * by prefix need not read a folder that grows with history.
 */
export class Catalogue {
  private readonly path: string;

  constructor(stateDir: string, kind: 'job' | 'task') {
    this.path = join(stateDir, `${kind}s.index`);
  }

  get length(): number {
    return Math.floor(sizeOf(this.path) / WIDTH);
  }

  at(position: number): Entry {
    return entryOf(this.read(position, position + 1), 0);
  }

  startingWith(prefix: string, most: number): string[] {
    const from = this.position(prefix);
    const positions = Array.from({ length: Math.min(most, this.length - from) }, (_, index) => from + index);
    return positions.map((position) => this.at(position).id).filter((id) => id.startsWith(prefix));
  }

  /** Newest first. `states` are prefixes such as `failed` or `halted.`; `before` is an id to continue from. */
  *newest({ states = [''], before }: { states?: string[]; before?: string } = {}): Generator<Entry> {
    for (let end = before ? this.position(before) : this.length; end > 0; end -= PAGE) {
      const page = this.read(Math.max(0, end - PAGE), end);
      if (!states.some((state) => page.includes(` ${state}`))) continue;
      for (let offset = page.length - WIDTH; offset >= 0; offset -= WIDTH) {
        if (states.some((state) => page.startsWith(state, offset + ID_WIDTH))) yield entryOf(page, offset);
      }
    }
  }

  /** Updates entries in place and appends new ones, whose ids must be later than all others. */
  write(entries: Entry[]): void {
    if (entries.length === 0) return;
    withFile(this.path, constants.O_RDWR | constants.O_CREAT, (fd) => {
      for (const { id, state } of entries.toSorted((a, b) => (a.id < b.id ? -1 : 1))) {
        const line = `${(id.padEnd(ID_WIDTH) + state).padEnd(WIDTH - 1)}\n`;
        if (writeSync(fd, line, this.position(id) * WIDTH) < WIDTH)
          throw new Error(`${this.path} could not be written.`);
      }
      fdatasyncSync(fd);
    });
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
    return readRange(this.path, from * WIDTH, to * WIDTH).toString('latin1');
  }
}

function entryOf(page: string, offset: number): Entry {
  return {
    id: page.slice(offset, offset + ID_WIDTH).trim(),
    state: page.slice(offset + ID_WIDTH, offset + WIDTH).trim(),
  };
}
