import { findRepository, type Repository } from '../git/repository.js';
import type { Sender } from '../supervisor/freeze.js';
import { wakeSupervisor } from '../supervisor/presence.js';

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
