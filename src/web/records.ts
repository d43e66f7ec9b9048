import type { Repository } from '../git/repository.js';
import { journalPath } from '../store/paths.js';
import { wakeSupervisor } from '../supervisor/process/discovery.js';
import { stampOf } from '../system/files.js';
import type { Source } from './live.js';

/** Views are also read again this often, since some things change with no record written, such as a plan's file. */
const REFRESH_MS = 5000;

/** A view that is read again only when a record, or one of the other files, has changed. */
export function fromRecords<View>(
  { commonDir, stateDir }: Repository,
  read: Source<View>['read'],
  ...files: string[]
): Source<View> {
  // The journal is the last thing written whenever a record changes.
  const watched = [journalPath(stateDir), ...files];
  return {
    read,
    stamp: () => [...watched.map(stampOf), Math.floor(Date.now() / REFRESH_MS)].join(),
    wake: () => wakeSupervisor(commonDir),
  };
}
