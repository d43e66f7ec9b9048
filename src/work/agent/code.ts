import ms from 'ms';
import type { CoderEnding } from '../../../machines/task/parts.js';
import { modelFor } from '../../agents/index.js';
import { attemptFolder } from '../../store/paths.js';
import { FaultError } from '../../system/errors.js';
import { plain, tail } from '../../system/text.js';
import type { CommandPlace } from '../access.js';
import { confinementOf } from '../commands.js';
import type { Assignment, Coded } from '../executor.js';
import type { Resources } from '../resources.js';
import { isLost, lostWorktree, type Worktree } from '../worktree/pool.js';
import { placeOf, prepareWorktree } from '../worktree/prepare.js';
import { closeReceipt, openReceipt, receiptPath } from './receipt-file.js';
import { faultOfEnding, runAgent } from './run.js';
import { watchUnconfined } from './unconfined.js';

export const CODER = 'coder';

export async function coderWorktree(
  resources: Resources,
  { taskId, work, start, mayBeUnprepared }: Assignment,
): Promise<Worktree> {
  const commit = work?.commit ?? start;
  const worktree = resources.pool.lease('coder', taskId, resources.setup.home, commit);
  try {
    await prepareWorktree(resources, worktree, commit);
  } catch (error) {
    if (!(mayBeUnprepared && error instanceof FaultError && error.reason === 'prepare_failed')) throw error;
    resources.pool.update(worktree, { stage: 'ready' });
  }
  return worktree;
}

export async function runCoder(
  resources: Resources,
  place: CommandPlace,
  { taskId, task, attempt }: Assignment,
  prompt: string,
  onSilence: (ms: number) => void,
): Promise<Coded> {
  const { coder, limits } = resources.setup.protocol;
  const receipt = receiptPath(place.scratch, resources.dir);
  openReceipt(receipt);
  const timeoutMs = task.agentTimeoutMs ?? limits.agent_timeout;
  const confinement = confinementOf(resources);
  resources.note(`confinement: ${confinement ?? 'none'}`);
  const branches = [resources.setup.base, ...(task.plan ? [task.plan.target] : [])];
  const watch = confinement ? null : await watchUnconfined(resources, taskId, branches, task.isolated);
  const result = await runAgent(resources, {
    name: CODER,
    role: 'coder',
    settings: coder,
    model: modelFor(coder, task.effort, resources.setup.options.model ?? null),
    place,
    prompt,
    env: {
      ...watch?.env,
      SIGNALBOX_TASK_ID: taskId,
      SIGNALBOX_TASK_NAME: task.plan?.task ?? '',
      SIGNALBOX_ATTEMPT: String(attempt),
      SIGNALBOX_RECEIPT: receipt,
    },
    timeoutMs,
    logFolder: attemptFolder(resources.repository.stateDir, taskId, attempt),
    onSilence,
  });

  const breach = await watch?.breach();
  const endingOf = (): CoderEnding => {
    const { ending, stopped } = result;
    const fault = breach ?? (stopped ? null : faultOfEnding(coder, result));
    if (fault) return { kind: 'fault', fault: { type: fault.type, reason: fault.reason, hint: fault.message } };
    if (stopped === 'lost') return { kind: 'lost' };
    if (stopped === 'deadline')
      return {
        kind: 'unfinished',
        reason: 'agent_timeout',
        detail: `The coder ran past agent_timeout (${ms(timeoutMs)}).`,
      };
    if (stopped)
      return {
        kind: 'unfinished',
        reason: 'silence_timeout',
        detail: `The coder printed nothing for silence_timeout (${ms(limits.silence_timeout)}).`,
      };
    if (ending.kind === 'usage_limit') return { kind: 'usage_limit', until: ending.until };
    return ending.kind === 'finished'
      ? ending
      : { kind: 'unfinished', reason: 'coder_crashed', detail: `The coder crashed: ${ending.detail}` };
  };
  return {
    ending: endingOf(),
    said: tail(resources.redactor()(plain(result.text)), 4000),
    receipt: closeReceipt(receipt),
  };
}

export async function codeInWorktree(
  resources: Resources,
  assignment: Assignment,
  prompt: string,
  onSilence: (ms: number) => void,
): Promise<Coded> {
  // After a restart, a new worktree in the place of a deleted one would pass for a coder that changed nothing.
  const held = resources.pool.ownedBy(assignment.taskId);
  if (held?.stage === 'used' && isLost(held)) throw lostWorktree(held);
  const worktree = await coderWorktree(resources, assignment);
  resources.pool.update(worktree, { stage: 'used' });
  const coded = await runCoder(resources, placeOf(worktree), assignment, prompt, onSilence);
  if (isLost(worktree)) throw lostWorktree(worktree);
  return coded;
}
