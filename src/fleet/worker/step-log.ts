import { randomBytes } from 'node:crypto';
import { statSync } from 'node:fs';
import { join } from 'node:path';
import type { Usage } from '../../../machines/schemas.js';
import { listFolder, readText } from '../../system/files.js';
import { createRedactor } from '../../system/redact.js';
import type { StepProgress } from '../messages.js';

/** Temporal warns of a payload above 256 KB and refuses one above 2 MB. */
const HEARTBEAT_CHARS = 16 * 1024;
const KEPT_CHARS = 1024 * 1024;
const MOST_COPY_FILES = 200;
const MOST_COPY_BYTES = 256 * 1024;

/** The lines and values in the `copy` files, to redact. Files beyond the limits are taken to be data, and are skipped. */
function copiedTexts(root: string, copy: string[]): string[] {
  const paths = copy.map((path) => join(root, path));
  const lines: string[] = [];
  let room = MOST_COPY_BYTES;
  for (let index = 0; index < Math.min(paths.length, MOST_COPY_FILES); index++) {
    const path = paths[index] ?? '';
    const stat = statSync(path, { throwIfNoEntry: false });
    if (stat?.isDirectory())
      paths.push(
        ...listFolder(path)
          .slice(0, MOST_COPY_FILES)
          .map((name) => join(path, name)),
      );
    if (!stat?.isFile() || stat.size > room) continue;
    room -= stat.size;
    lines.push(...(readText(path) ?? '').split('\n').filter((line) => line.length < 4096));
  }
  return lines.flatMap((line) => [line, line.replace(/^[^=:]*[=:]\s*["']?/, '').replace(/["']?,?\s*$/, '')]);
}

/** Collects a step's log lines, notes and usage, for its heartbeats and its report. */
export class StepLog {
  readonly notes = new Set<string>();
  readonly usage: Usage[] = [];
  silentMs = 0;
  private readonly run = randomBytes(4).toString('hex');
  private lines: string[] = [];
  private count = 0;
  private redact = (text: string): string => text;

  constructor(private readonly worker: string) {}

  /** Redacts the `copy` files' content. If a coder prints `.env`, a heartbeat would otherwise put it in Temporal's history. */
  hideCopies(root: string, copy: string[]): void {
    if (copy.length > 0) this.redact = createRedactor(copiedTexts(root, copy));
  }

  log(lines: string[]): void {
    this.count += lines.length;
    this.lines = [...this.lines, ...lines.map(this.redact)];
    this.lines = this.progress().lines;
  }

  heartbeat(): StepProgress {
    return this.progress(HEARTBEAT_CHARS);
  }

  progress(chars = KEPT_CHARS): StepProgress {
    const { worker, run, count, silentMs } = this;
    const cut = this.lines.findLastIndex((line) => (chars -= line.length + 16) < 0);
    return { worker, run, count, silentMs, lines: this.lines.slice(cut + 1) };
  }
}
