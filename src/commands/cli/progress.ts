import { clearScreenDown, moveCursor } from 'node:readline';
import type { Context } from '../../operations/context.js';
import { logReader } from '../../operations/logs.js';
import { progressOf } from '../../operations/progress.js';
import { liveLines } from '../print/live.js';
import { isLive, writeText } from './output.js';

const REDRAW_MS = 200;
/** However large the plan, drawing takes at most a tenth of the time. */
const REST_FACTOR = 10;
const MOST_ROWS = 24;

/** Prints a job's log as it grows. On a terminal, it also keeps the job's status below the log. */
export class ProgressPrinter {
  private read?: () => string;
  private footer: string[] = [];
  private nextDrawAt = 0;
  private drawn = 0;

  constructor(
    private readonly context: Context,
    private readonly stream: NodeJS.WriteStream = process.stderr,
    /** How many of the lines that are already there to show. */
    private readonly earlierLines?: number,
  ) {}

  readonly onPoll = (jobId: string): void => {
    const fresh = (this.read ??= logReader(this.context, jobId, this.earlierLines))();
    const due = isLive(this.stream) && Date.now() >= this.nextDrawAt;
    if (due) this.measure(jobId);
    if (!due && !fresh) return;
    this.erase();
    writeText(fresh, this.stream);
    // A line that wrapped could not be erased by counting lines.
    const width = (this.stream.columns || 80) - 1;
    writeText(this.footer.map((line) => line.slice(0, width)).join('\n'), this.stream);
    this.drawn = this.footer.length;
  };

  private measure(jobId: string): void {
    const began = Date.now();
    const rows = Math.min(MOST_ROWS, Math.floor(((this.stream.rows || MOST_ROWS) * 2) / 3));
    this.footer = liveLines(progressOf(this.context, jobId, rows));
    this.nextDrawAt = began + Math.max(REDRAW_MS, REST_FACTOR * (Date.now() - began));
  }

  say(line: string): void {
    this.erase();
    writeText(line, this.stream);
  }

  erase(): void {
    if (this.drawn === 0) return;
    this.stream.write('\r');
    moveCursor(this.stream, 0, -this.drawn);
    clearScreenDown(this.stream);
    this.drawn = 0;
  }
}
