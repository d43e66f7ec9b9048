import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { listFolder } from '../files.js';
import { signal } from '../process-identity.js';

const PATIENCE_MS = 5000;

/** Each pid's `SIGNALBOX_CHILD`, or null for none. Cached, so that /proc is not read again for every process. */
let marks = new Map<string, string | null>();

/** The processes whose environment has this `SIGNALBOX_CHILD`. Without /proc, none is found. */
export function markedProcesses(wanted: string): number[] {
  const seen = new Map<string, string | null>();
  for (const pid of listFolder('/proc').filter((name) => /^\d+$/.test(name))) {
    const known = marks.get(pid);
    // A match is read again: the pid may have been reused, and we would kill an unrelated process.
    const mark = known === undefined || known === wanted ? markOf(pid) : known;
    if (mark !== undefined) seen.set(pid, mark);
  }
  marks = seen;
  return [...seen].flatMap(([pid, mark]) => (mark === wanted && Number(pid) !== process.pid ? Number(pid) : []));
}

/** Undefined while a process has no environment, as in the middle of its start. */
function markOf(pid: string): string | null | undefined {
  try {
    const environment = readFileSync(`/proc/${pid}/environ`, 'utf8');
    return environment ? (/(?:^|\0)SIGNALBOX_CHILD=([^\0]*)/.exec(environment)?.[1] ?? null) : undefined;
  } catch {
    return null;
  }
}

/** Gives the marked processes a while to finish, then ends them. SIGTERM comes first, on which git removes its locks. */
export async function outlastMarked(mark: string): Promise<void> {
  for (const name of ['SIGTERM', 'SIGKILL'] as const) {
    for (const until = Date.now() + PATIENCE_MS; Date.now() < until; await sleep(10)) {
      if (markedProcesses(mark).length === 0) return;
    }
    for (const pid of markedProcesses(mark)) signal(pid, name);
  }
}
