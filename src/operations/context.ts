import { existsSync } from 'node:fs';
import { findRepository, type Repository } from '../git/repository.js';
import type { Sender } from '../submission/sender.js';
import { liveSupervisor, supervisorStarter, wakeSupervisor } from '../supervisor/process/discovery.js';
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
  wakeSupervisor(repository.commonDir);
  return { repository, sender, cwd };
}

/** Lets a supervisor load while the caller loads, reads and checks the work that it is about to submit. */
export function expectWork({ repository: { commonDir, stateDir } }: Context): void {
  // A first request that is refused must leave nothing behind.
  if (existsSync(stateDir) && !liveSupervisor(stateDir) && !isDiskFull(commonDir)) supervisorStarter(commonDir)();
}
