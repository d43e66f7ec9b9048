import { trimSync } from 'fs-native-extensions';
import { sizeOf, withFile } from '../files.js';
import { readRange } from '../log-file.js';

/** If more than this is waiting to be read, only its end is read. It is also the limit on a line's length. */
const MOST_READ_BYTES = 4 * 1024 * 1024;
const FLOOD_BYTES = 1024 * 1024;
const MOST_FILE_BYTES = 32 * 1024 * 1024;
const NEWLINE = 10;

/** Follows a file that a child appends to, in bounded memory and disk space. */
export class OutputFile {
  private offset = 0;
  private freed = 0;
  private partial: Buffer = Buffer.alloc(0);

  constructor(private readonly path: string) {}

  /** The new whole lines, so that a secret written in two parts is still seen as one. Null if there are none. */
  next(final: boolean): string | null {
    const size = sizeOf(this.path);
    const flooding = !final && size - this.offset > MOST_READ_BYTES;
    const from = Math.max(this.offset, size - (flooding ? FLOOD_BYTES : MOST_READ_BYTES - this.partial.length));
    const fresh = from < size ? readRange(this.path, from, size) : Buffer.alloc(0);
    const skipped = from - this.offset;
    this.offset = size;
    if (size - this.freed > MOST_FILE_BYTES) this.freeUpTo(size - MOST_READ_BYTES);

    // A line with a piece missing is dropped whole: it might hold half a secret.
    const lineStart = fresh.indexOf(NEWLINE) + 1 || fresh.length;
    const note = `[${skipped + lineStart + this.partial.length} bytes of output left out]\n`;
    const bytes = Buffer.concat(skipped > 0 ? [Buffer.from(note), fresh.subarray(lineStart)] : [this.partial, fresh]);
    const end = final ? bytes.length : bytes.lastIndexOf(NEWLINE) + 1;
    this.partial = Buffer.from(bytes.subarray(end));
    return end === 0 ? null : bytes.toString('utf8', 0, bytes[end - 1] === NEWLINE ? end - 1 : end);
  }

  /**
   * Frees the disk space of what has been read by punching a hole.
   * Truncating would lose what the child writes in that instant.
   */
  private freeUpTo(end: number): void {
    this.freed = end;
    try {
      withFile(this.path, 'r+', (fd) => trimSync(fd, 0, end));
    } catch {
      // A file system without holes keeps the output until the step ends.
    }
  }
}
