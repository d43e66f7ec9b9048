import ms from 'ms';
import type { CoderEnding } from '../../machines/task-types.js';
import { modelFor } from '../agents/index.js';
import { attemptFolder } from '../store/paths.js';
import { FaultError } from '../system/errors.js';
import { plain, tail } from '../system/text.js';
import { confinementOf, type Place } from './commands.js';
import { furnish, placeOf } from './furnish.js';
import type { Worktree } from './pool.js';
import { closeReceipt, openReceipt, receiptPath } from './receipt-file.js';
import { faultOf, runAgent } from './run-agent.js';
import type { Scope } from './scope.js';
import { watchUnconfined } from './unconfined.js';
import type { Assignment, Coded } from './workshop.js';

export const CODER = 'coder';

export async function coderWorktree(
  scope: Scope,
  { taskId, work, start, mayBeUnprepared }: Assignment,
): Promise<Worktree> {
  const commit = work?.commit ?? start;
  const worktree = scope.pool.lease('coder', taskId, scope.setup.home, commit);
  try {
    await furnish(scope, worktree, commit);
  } catch (error) {
    if (!(mayBeUnprepared && error instanceof FaultError && error.reason === 'prepare_failed')) throw error;
    scope.pool.update(worktree, { stage: 'ready' });
  }
  return worktree;
}

export async function runCoder(
  scope: Scope,
  place: Place,
  { taskId, task, attempt }: Assignment,
  prompt: string,
  onSilence: (ms: number) => void,
): Promise<Coded> {
  const { coder, limits } = scope.setup.protocol;
  const receipt = receiptPath(place.scratch, scope.dir);
  openReceipt(receipt);
  const timeoutMs = task.agentTimeoutMs ?? limits.agent_timeout;
  const confinement = confinementOf(scope);
  scope.note(`confinement: ${confinement ?? 'none'}`);
  const branches = [scope.setup.base, ...(task.plan ? [task.plan.target] : [])];
  const watch = confinement ? null : await watchUnconfined(scope, taskId, branches, task.isolated);
  const result = await runAgent(scope, {
    name: CODER,
    role: 'coder',
    settings: coder,
    model: modelFor(coder, task.effort, scope.setup.options.model ?? null),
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
    logFolder: attemptFolder(scope.repository.stateDir, taskId, attempt),
    onSilence,
  });

  const breach = await watch?.breach();
  const endingOf = (): CoderEnding => {
    const { ending, stopped } = result;
    const fault = breach ?? (stopped ? null : faultOf(coder, result));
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
  return { ending: endingOf(), said: tail(scope.redactor()(plain(result.text)), 4000), receipt: closeReceipt(receipt) };
}

export async function code(
  scope: Scope,
  assignment: Assignment,
  prompt: string,
  onSilence: (ms: number) => void,
): Promise<Coded> {
  const worktree = await coderWorktree(scope, assignment);
  scope.pool.update(worktree, { stage: 'used' });
  return runCoder(scope, placeOf(worktree), assignment, prompt, onSilence);
}
