import { haltOfFault, haltOfSpec } from '../../../machines/halts.js';
import type { Usage } from '../../../machines/schemas.js';
import { haltOfChanges } from '../../../machines/task/rules/judgement.js';
import { verdictOf } from '../../../machines/verdict.js';
import { tipOf } from '../../git/commits.js';
import { testCommandOf, type FrozenTask } from '../../store/blobs.js';
import { digest } from '../../system/digest.js';
import { FaultError } from '../../system/errors.js';
import { specOf } from '../../work/agent/prompt.js';
import { snapshotCheckout } from '../../work/checkout-executor.js';
import { faultOf } from '../../work/fault.js';
import { judgeCommit } from '../../work/judge/judgement.js';
import { runValidators, UsageLimit } from '../../work/judge/validators.js';
import { localExecutor } from '../../work/local-executor.js';
import type { Resources } from '../../work/resources.js';
import type { Runtime } from '../runtime.js';
import type { Handler } from './handler.js';
import type { Requests, Validation } from './types.js';
import { joinOrStart, runWithoutJob } from './without-job.js';

type Judged = Omit<Validation, 'usage'>;

// No job is charged, so there is no budget to hold.
const beforePaying = (): void => undefined;

async function judgeSpec(resources: Resources, task: FrozenTask): Promise<Judged> {
  const { protocol, base } = task.setup;
  const tip = await tipOf(resources.git, base);
  const validators = protocol.validators.filter(({ phase }) => phase === 'pre');
  const subject = { phase: 'pre' as const, spec: specOf(task), ...tip, start: null, beforePaying };
  const results = await runValidators(resources, localExecutor, validators, subject);
  const verdict = verdictOf([], results, protocol.policy);
  return { results, checked: results.length > 0, halt: verdict === 'pass' ? null : haltOfSpec(verdict, results) };
}

/** The checkout's changes are all that it has beyond the base, committed or not. */
async function judgeChanges(resources: Resources, task: FrozenTask): Promise<Judged> {
  const { protocol, base } = task.setup;
  const work = await snapshotCheckout(resources);
  const start = await resources.git.run(['merge-base', `refs/heads/${base}`, work.commit]);
  const judgement = await judgeCommit(resources, localExecutor, {
    ...{ task, start, ...work, beforePaying },
    test: testCommandOf(task),
    hookRejection: null,
    baseResults: new Map(),
  });
  const { gates, validators, checked } = judgement;
  return { results: [...gates, ...validators], checked, halt: haltOfChanges(judgement, protocol.policy, base) };
}

async function perform(runtime: Runtime, { submitter, task, phase }: Requests['validate'][0]): Promise<Validation> {
  const usage: Usage[] = [];
  try {
    const judge = phase === 'pre' ? judgeSpec : judgeChanges;
    return {
      ...(await runWithoutJob(runtime, { submitter, setup: task.setup, usage }, (resources) => judge(resources, task))),
      usage,
    };
  } catch (error) {
    const cause =
      error instanceof UsageLimit
        ? new FaultError('usage_limit', `${error.message} Try again after ${new Date(error.until).toISOString()}.`)
        : error;
    const fault = faultOf(cause);
    const type = fault.type === 'internal_error' ? fault.type : 'validator_error';
    return { results: [], checked: false, halt: haltOfFault({ ...fault, type }, phase), usage };
  } finally {
    // It has no job to keep its cost, and whoever asked may have left.
    if (usage.length > 0) {
      runtime.engine.store.audit('errand', 'validate', 'validated', {
        data: { phase, session: submitter.session, usage },
      });
      runtime.engine.flush();
    }
  }
}

/** Judges with no coder and no job. The same spec asked for again joins the validation that is under way. */
export const validate: Handler<'validate'> = async (runtime, body) => {
  const key = body.phase === 'pre' ? digest([body.task, body.submitter.environment]) : body.submitter.idempotency.key;
  const answer = await joinOrStart(key, () => perform(runtime, body));
  return () => answer;
};
