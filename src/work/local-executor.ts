import { codeInWorktree, coderWorktree } from './agent/code.js';
import { missingAgent } from './agent/run.js';
import type { Executor } from './executor.js';
import { check } from './judge/check.js';
import { captureWorktree } from './worktree/capture.js';
import { requireSubmodules } from './worktree/submodules.js';

/** Pooled worktrees on this machine. */
export const localExecutor: Executor = {
  async prepare(resources, assignment) {
    const missing = missingAgent(resources.setup.protocol.coder, resources.setup.executables.coder);
    if (missing) throw missing;
    await requireSubmodules(resources, await coderWorktree(resources, assignment), assignment.start);
  },
  code: codeInWorktree,
  capture: captureWorktree,
  check,
};
