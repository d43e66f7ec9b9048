import type { Repository } from '../git/repository.js';
import { journalPath } from '../store/paths.js';
import { wakeSupervisor } from '../supervisor/process/discovery.js';
import { stampOf } from '../system/files.js';
import type { Source } from './live.js';

/** Some things change with no transition, such as a plan's file or a wait that runs out. */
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
