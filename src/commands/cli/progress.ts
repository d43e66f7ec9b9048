import { clearScreenDown, moveCursor } from 'node:readline';
import type { Context } from '../../operations/context.js';
import { jobSummary } from '../../operations/jobs.js';
import { logReader } from '../../operations/logs.js';
import { load } from '../../operations/records.js';
import { duration } from '../print/words.js';
import { isLive, writeText } from './output.js';

const REDRAW_MS = 200;

/** The lines that stay below the log on a terminal. */
function footerOf(context: Context, jobId: string): string[] {
  const { status, state, attempts, duration_ms, waiting_until } = jobSummary(context, load(context, 'job', jobId));
  const parts = [
    state ?? status,
    attempts && `attempt ${attempts}`,
    waiting_until && `until ${waiting_until}`,
    duration(duration_ms),
  ];
  return [`… ${parts.filter(Boolean).join(' · ')}`];
}

/** Shows a job's log as it grows, and on a terminal how the job stands. */
export class Progress {
  private read?: () => string;
  private footer: string[] = [];
  private footerAt = 0;
  private drawn = 0;

  constructor(
    private readonly context: Context,
    private readonly stream: NodeJS.WriteStream = process.stderr,
    /** How many of the lines that are already there to show. */
    private readonly earlierLines?: number,
  ) {}

  readonly onBeat = (jobId: string): void => {
    const fresh = (this.read ??= logReader(this.context, jobId, this.earlierLines))();
    this.erase();
    writeText(fresh, this.stream);
    if (!isLive(this.stream)) return;
    if (Date.now() - this.footerAt >= REDRAW_MS)
      [this.footer, this.footerAt] = [footerOf(this.context, jobId), Date.now()];
    // A line that wrapped could not be erased by counting lines.
    const width = (this.stream.columns || 80) - 1;
    writeText(this.footer.map((line) => line.slice(0, width)).join('\n'), this.stream);
    this.drawn = this.footer.length;
  };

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
