import { join } from 'node:path';
import { listFolder, readText, replaceFile, syncFolder, unlessMissing } from '../system/files.js';
import { applyBatches, readBatches } from './journal.js';

/** The stored fields that hold an absolute path, in any format. Quotes inside a text are escaped, so no text matches. */
const PATH_FIELD = /("(?:root|path|worktree|hooksFolder|preCommitHook|coder|judge)": ?)("\/(?:[^"\\]|\\.)*")/g;

function rewrite(folder: string, name: string, newPath: (path: string) => string): void {
  const before = readText(join(folder, name));
  if (before === null) return;
  const after = before.replace(PATH_FIELD, (whole, key: string, path: string) => {
    try {
      return key + JSON.stringify(newPath(JSON.parse(path) as string));
    } catch {
      // A damaged record is reported by whoever reads it.
      return whole;
    }
  });
  if (after === before) return;
  replaceFile(join(folder, name), after);
  unlessMissing(() => syncFolder(folder));
}

/** Changes the paths in all records and blobs. Blobs keep their names, so no task gets a new version. */
export function rewritePaths(stateDir: string, newPath: (path: string) => string): void {
  applyBatches(stateDir, readBatches(stateDir));
  for (const kind of ['jobs', 'tasks', 'plans', 'queues', 'trains'])
    for (const id of listFolder(join(stateDir, kind))) rewrite(join(stateDir, kind, id), 'state.json', newPath);
  const blobs = join(stateDir, 'blobs');
  for (const name of listFolder(blobs).filter((each) => each.endsWith('.json'))) rewrite(blobs, name, newPath);
}
