import { stateName } from '../../../machines/step.js';
import type { Runtime } from '../../effects/runtime.js';
import { ABANDONED_REFS, listRefs, updateRefs } from '../../git/branches.js';
import { Git } from '../../git/git.js';
import { Refusal } from '../../system/errors.js';
import { earlierAnswer, keepAnswer } from '../jobs.js';
import { existing, type Handler } from './handler.js';
import { heal } from './heal.js';
import { pruneOutside } from './late-work.js';
import { landPlan, recordAccount, runPlan } from './plans.js';
import { addToQueue, createQueue, moveInQueue, removeFromQueue, runQueue } from './queues.js';
import { abandon, authorize, landTask, propose, retry, runTask } from './tasks.js';
import type { Caller, RequestName } from './types.js';
import { validate } from './validate.js';
import { claim, deleteLessons, handIn, revoke } from './workers.js';

const cancel: Handler<'cancel'> =
  (runtime, { jobId }) =>
  () => {
    const status = stateName(existing(runtime, 'job', jobId).document.snapshot.value);
    if (runtime.engine.send('job', jobId, { type: 'cancel' }) || status === 'cancelled') return null;
    throw new Refusal(
      'job_ended',
      `${jobId} has already ended as ${status}.`,
      `See \`signalbox job status ${jobId}\`.`,
    );
  };

const prune: Handler<'prune'> = async (runtime) => {
  const { pool, commonDir } = runtime;
  const git = new Git(commonDir, { PATH: process.env.PATH, HOME: process.env.HOME, GIT_DIR: commonDir });
  const refs = (await listRefs(git, [ABANDONED_REFS])).map(({ ref }) => ref);
  await updateRefs(
    git,
    refs.map((ref) => `delete ${ref}`),
  );
  const worktrees = [...(await pruneOutside(runtime)), ...(await pool.prune())];
  return () => ({ worktrees, refs });
};

const handlers: { [Name in Exclude<RequestName, 'retire'>]: Handler<Name> } = {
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
  name: keyof typeof handlers,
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
    const answer: [unknown] = [change()];
    if (once && (caller || engine.steps !== steps)) keepAnswer(runtime, name, once, answer);
    return answer;
  };
  try {
    const [answer] = repeated() ?? (await decide());
    return answer;
  } finally {
    // A refusal too speaks of what is in memory, such as a job that is running, so that must be stored first.
    engine.flush();
  }
}
