import { capture } from './capture.js';
import { check } from './check.js';
import { code, coderWorktree } from './code.js';
import { missingAgent } from './run-agent.js';
import { requireSubmodules } from './submodules.js';
import type { Workshop } from './workshop.js';

/** Pooled worktrees on this machine. */
export const localWorkshop: Workshop = {
  async prepare(scope, assignment) {
    const missing = missingAgent(scope.setup.protocol.coder, scope.setup.executables.coder);
    if (missing) throw missing;
    await requireSubmodules(scope, await coderWorktree(scope, assignment), assignment.start);
  },
  code,
  capture,
  check,
};
