import { join } from 'node:path';
import type { Kind } from '../../machines/messages.js';

/** Any name as one harmless path segment. */
export function segment(name: string): string {
  return encodeURIComponent(name).replace(/^\./, '%2E');
}

export const folderOf = (stateDir: string, kind: Kind, id: string): string => join(stateDir, `${kind}s`, segment(id));
export const documentPath = (stateDir: string, kind: Kind, id: string): string =>
  join(folderOf(stateDir, kind, id), 'state.json');

/** Holds `prompt.md`, `stdout.log`, `stderr.log` and `result.json`, all redacted. */
export const attemptFolder = (stateDir: string, taskId: string, attempt: number): string =>
  join(folderOf(stateDir, 'task', taskId), 'attempts', String(attempt));

/** What a person should see of a job: its agents' steps and the engine's own lines, redacted. */
export const jobLogPath = (stateDir: string, jobId: string): string =>
  join(folderOf(stateDir, 'job', jobId), 'output.log');

export const auditPath = (stateDir: string): string => join(stateDir, 'audit.log');
export const indexPath = (stateDir: string, kind: 'job' | 'task'): string => join(stateDir, `${kind}s.index`);
export const journalPath = (stateDir: string): string => join(stateDir, 'journal.log');
export const supervisorPath = (stateDir: string): string => join(stateDir, 'supervisor.json');

/** One empty file, `<kind>.<id>`, for each machine with something left to do. */
export const activeFolder = (stateDir: string): string => join(stateDir, 'active');

/** The files of the children that a machine's effects have started. */
export const runFolder = (stateDir: string, kind: Kind, id: string): string =>
  join(stateDir, 'run', `${kind}.${segment(id)}`);

// These are relative to the state folder.
export const blobFile = (blob: string): string => `blobs/${blob}.json`;
export const SESSIONS = 'sessions';
/** One empty file for each top-level job of a session. */
export const sessionFile = (session: string, jobId: string): string => `${SESSIONS}/${segment(session)}/${jobId}`;
