import type { Caller } from '../../submission/caller.js';
import type { Runtime } from '../runtime.js';
import { cancel } from './cancel.js';
import type { Handler } from './handler.js';
import { heal } from './heal.js';
import { deleteLessons } from './lessons.js';
import { landPlan, recordAccount, runPlan } from './plans.js';
import { prune } from './prune.js';
import { addToQueue, createQueue, moveInQueue, removeFromQueue, runQueue } from './queues.js';
import { earlierAnswer, keepAnswer } from './repeats.js';
import { abandon, authorize, landTask, propose, retry, runTask } from './tasks.js';
import type { RequestName } from './types.js';
import { validate } from './validate.js';
import { claim, handIn, revoke } from './workers.js';

const handlers: { [Name in RequestName]: Handler<Name> } = {
  run_task: runTask,
  retry,
  land_task: landTask,
  run_plan: runPlan,
  land_plan: landPlan,
  queue_create: createQueue,
  queue_add: addToQueue,
  queue_move: moveInQueue,
  queue_remove: removeFromQueue,
  queue_run: runQueue,
  authorize,
  validate,
  propose,
  cancel,
  abandon,
  claim,
  hand_in: handIn,
  revoke,
  heal,
  delete_lessons: deleteLessons,
  record_account: recordAccount,
  prune,
};

/**
 * Answers only once the result is stored. A client whose supervisor dies sends its request again under the same `id`,
 * and gets the first answer if the first try was stored.
 */
export async function handle(
  runtime: Runtime,
  name: RequestName,
  body: { caller?: Caller; key?: string },
  id: string,
): Promise<unknown> {
  const { engine } = runtime;
  const { caller, key } = body;
  // A request with a `key` has a handler that knows its repeats.
  const once = key === undefined ? (caller ?? { idempotency: { key: id, asked: '' } }) : null;
  const repeated = (): [unknown] | null => once && earlierAnswer(runtime, name, once);
  const decide = async (): Promise<[unknown]> => {
    const change = await (handlers[name] as Handler<RequestName>)(runtime, body as never);
    const meanwhile = repeated();
    if (meanwhile) return meanwhile;
    const { steps } = engine;
    const answer: [unknown] = [engine.atomically(change)];
    if (once && (caller || engine.steps !== steps)) keepAnswer(runtime, name, once, answer);
    return answer;
  };
  try {
    const [answer] = repeated() ?? (await decide());
    return answer;
  } finally {
    // A refusal may name a job that is still only in memory, so that too is stored before the answer goes out.
    engine.flush();
  }
}
