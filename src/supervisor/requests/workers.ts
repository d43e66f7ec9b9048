import { currentJob } from '../../../machines/task/context.js';
import { acceptedMoves, mayBeOffered } from '../../../machines/task/moves.js';
import { whyTaskRefuses } from '../../../machines/task/refusals.js';
import { endOf, WHY_ENDED } from '../../../machines/task/rules/executions.js';
import { addToAttempt } from '../../effects/task/shared/attempts.js';
import { keepReceipt, receipts } from '../../effects/task/shared/receipts.js';
import { toolsOf } from '../../effects/task/shared/tools.js';
import { listActive } from '../../store/documents.js';
import { digest } from '../../system/digest.js';
import { Refusal, refusalFor } from '../../system/errors.js';
import type { Actor } from '../engine.js';
import type { Runtime } from '../runtime.js';
import { executionOf, keyOf, newCapability } from './capability.js';
import type { Handler } from './handler.js';
import { keepLateWork, runOf } from './late-work.js';
import { earlierAnswer, keepAnswer } from './repeats.js';
import type { Requests } from './types.js';

const rankOf = ({ document }: Actor<'task'>): number => document.snapshot.context.identity.plan?.rank ?? 1;

/** Longest remaining chain first, then oldest. */
function activeTasks({ engine, stateDir }: Runtime): Actor<'task'>[] {
  const read = (id: string): Actor<'task'> | [] => {
    try {
      return engine.find('task', id) ?? [];
    } catch {
      // A damaged record is reported where it is listed, and keeps no worker from the others.
      return [];
    }
  };
  return listActive(stateDir)
    .flatMap(({ kind, id }) => (kind === 'task' ? read(id) : []))
    .sort((a, b) => rankOf(b) - rankOf(a));
}

export const claim: Handler<'claim'> =
  (runtime, { taskId, worker, key }) =>
  () => {
    const { engine } = runtime;
    const once = { idempotency: { key: `claim ${JSON.stringify([worker, key])}`, asked: digest(taskId) } };
    const earlier = earlierAnswer<Requests['claim'][1]>(runtime, 'claim', once);
    if (earlier) return earlier;

    const tasks = taskId ? [runtime.engine.existing('task', taskId)] : activeTasks(runtime);
    const task = tasks.find(({ document }) => acceptedMoves(document.snapshot, Date.now()).includes('claim'));
    if (!task) {
      const upcoming = tasks.some(({ document }) => mayBeOffered(document.snapshot));
      if (taskId && tasks[0] && !upcoming)
        throw refusalFor(whyTaskRefuses(tasks[0].document.snapshot, 'claim', Date.now()));
      return { capability: null, upcoming };
    }
    const { agentTimeoutMs, setup } = engine.store.blob('task', task.document.snapshot.context.version.blob);
    const leaseMs = agentTimeoutMs ?? setup.protocol.limits.agent_timeout;
    const answer = { capability: newCapability(task.id), upcoming: false };
    engine.send('task', task.id, { type: 'claim', key: keyOf(answer.capability), worker, leaseMs });
    keepAnswer(runtime, 'claim', once, answer);
    return answer;
  };

export const handIn: Handler<'hand_in'> = async (runtime, { capability, key, receipt }) => {
  const { engine, pool } = runtime;
  const find = (): ReturnType<typeof executionOf> =>
    executionOf(capability, (id) => engine.find('task', id)?.document.snapshot.context);
  const { task, execution } = find();
  const taskId = task.identity.id;
  const actor = engine.existing('task', taskId);
  const run = runOf(runtime, actor);
  const [tools, { parseReceipt, checkpointOf }] = await Promise.all([toolsOf(run), receipts()]);

  const ended = endOf(execution, Date.now());
  // While the task still has the worktree, its own capture is yet to come.
  const left = pool.retired().find(({ path }) => path === execution.worktree);
  const ref = ended !== 'handed_in' && left ? await keepLateWork(runtime, actor, left) : null;

  return () => {
    const end = endOf(find().execution, Date.now());
    const refuse = ({ code, message, hint }: (typeof WHY_ENDED)['expired']): Refusal =>
      new Refusal(code, message, ref ? `${hint} What it left is ${ref}` : hint);
    if (end && end !== 'handed_in') throw refuse(WHY_ENDED[end]);
    const once = { idempotency: { key: `receipt ${execution.key} ${key}`, asked: digest(parseReceipt(receipt)) } };
    const earlier = earlierAnswer<Requests['hand_in'][1]>(runtime, 'hand_in', once);
    if (earlier) return earlier;

    const read = parseReceipt(receipt, (part) => tools.resources.redactor()(part));
    const checkpoint = checkpointOf(read.receipt);
    if (!engine.send('task', taskId, { type: 'hand_in', key: execution.key, checkpoint }))
      throw refuse(WHY_ENDED[end ?? 'expired']);
    const answer = { taskId, jobId: currentJob(task), ignored: read.ignored };
    keepAnswer(runtime, 'hand_in', once, answer);
    keepReceipt(run, tools, read);
    addToAttempt(run, { ending: 'finished', said: read.receipt.summary?.slice(0, 4000), receipt: checkpoint });
    return answer;
  };
};

export const revoke: Handler<'revoke'> =
  ({ engine }, { taskId }) =>
  () => {
    engine.demand('task', taskId, { type: 'revoke' });
    return null;
  };
