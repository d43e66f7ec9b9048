import { randomBytes } from 'node:crypto';
import type { TaskContext } from '../../../machines/task/context.js';
import type { Execution } from '../../../machines/task/parts.js';
import { sha256 } from '../../system/digest.js';
import { Refusal } from '../../system/errors.js';

/** It names its task, so finding its execution takes no search. */
export const newCapability = (taskId: string): string => `${taskId}.${randomBytes(16).toString('hex')}`;

/** A task's record holds only this, since records are shown to others. */
export const keyOf = (capability: string): string => sha256(capability);

export function executionOf(
  capability: string,
  read: (taskId: string) => TaskContext | undefined,
): { task: TaskContext; execution: Execution } {
  const [, taskId] = /^(task_[0-9a-z]{1,20})\.[0-9a-f]{32}$/.exec(capability) ?? [];
  const task = taskId ? read(taskId) : undefined;
  const execution = task?.ledger.executions.find(({ key }) => key === keyOf(capability));
  if (task && execution) return { task, execution };
  throw new Refusal('bad_capability', 'No execution has this capability.', 'Give the one that claim_task returned.');
}
