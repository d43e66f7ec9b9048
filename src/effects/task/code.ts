import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { currentJob } from '../../../machines/task/context.js';
import { wasLaunched } from '../../system/children/child.js';
import { CODER } from '../../work/agent/code.js';
import type { Effect } from '../runtime.js';
import { addToAttempt, assignmentOf, attemptFile } from './shared/attempts.js';
import { assertWithinBudget } from './shared/budget.js';
import { promptOf } from './shared/prompt.js';
import { takeReceipt } from './shared/receipts.js';
import { silenceWatch } from './shared/silence.js';
import { toolsOf } from './shared/tools.js';
import { acquireSlot } from './take-slot.js';

export const code: Effect<'task'> = async (run) => {
  const { context, runtime } = run;
  const { engine, logins } = runtime;
  const tools = await toolsOf(run);
  const { task, resources, executor } = tools;
  const { agent } = task.setup.protocol.coder;
  // The task normally has its slot already. It has none if the supervisor restarted before the coder was launched.
  await acquireSlot(run);

  const prompt = promptOf(run, tools);
  if (!wasLaunched(join(run.dir, CODER))) {
    const askedAt = engine.find('job', engine.context('job', currentJob(context)).rootId)?.document.history[0]?.at ?? 0;
    const fault = logins.failureFor(agent, askedAt);
    if (fault) return { type: 'fault', fault };
    assertWithinBudget(run, task.setup);
    writeFileSync(attemptFile(run, 'prompt.md'), resources.redactor()(prompt));
  }

  const { ending, said, receipt } = await executor.code(
    resources,
    assignmentOf(context, task),
    prompt,
    silenceWatch(run, task),
  );
  if (ending.kind === 'finished') logins.record(agent, null);
  if (ending.kind === 'fault' && ending.fault.reason === 'login_failed') logins.record(agent, ending.fault);
  const { checkpoint, receiptRefusal } = await takeReceipt(run, tools, receipt);
  addToAttempt(run, { ending: ending.kind === 'unfinished' ? ending.reason : ending.kind, said, receipt: checkpoint });
  return { type: 'coded', ending, checkpoint, receiptRefusal };
};
