import { existsSync } from 'node:fs';
import { findRepository, type Repository } from '../git/repository.js';
import type { Sender } from '../submission/sender.js';
import { ensureOwnState, liveSupervisor, supervisorStarter, wakeSupervisor } from '../supervisor/process/discovery.js';
import { isDiskFull } from '../system/files.js';

/** Where an operation acts, and who asks for it. */
export interface Context {
  repository: Repository;
  sender: Sender;
  cwd: string;
}

/** Finds the repository, and restarts its supervisor if work was left unfinished. */
export function openContext(cwd: string, sender: Sender): Context {
  const repository = findRepository(cwd);
  ensureOwnState(repository.commonDir);
  wakeSupervisor(repository.commonDir);
  return { repository, sender, cwd };
}

/** Starts a supervisor early, so that it loads while the caller still reads and checks the work to submit. */
export function expectWork({ repository: { commonDir, stateDir } }: Context): void {
  // Only where state exists already: a first request that is refused must not create a state folder.
  if (existsSync(stateDir) && !liveSupervisor(stateDir) && !isDiskFull(commonDir)) supervisorStarter(commonDir)();
}
