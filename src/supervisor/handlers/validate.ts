import { haltOfFault, haltOfSpec } from '../../../machines/rules/halts.js';
import { haltOfChanges } from '../../../machines/rules/resolution.js';
import { verdictOf } from '../../../machines/rules/verdict.js';
import type { Usage } from '../../../machines/vocabulary.js';
import { tipOf } from '../../git/commits.js';
import type { FrozenTask } from '../../store/frozen.js';
import { digest } from '../../system/digest.js';
import { FaultError } from '../../system/errors.js';
import { snapshotCheckout } from '../../work/in-checkout.js';
import { judgeCommit } from '../../work/judgement.js';
import { localWorkshop } from '../../work/local.js';
import { specOf } from '../../work/prompt.js';
import type { Scope } from '../../work/scope.js';
import { runValidators, UsageLimit } from '../../work/validators.js';
import { awaitErrand, onErrand } from '../errands.js';
import type { Requests, Validation } from '../requests.js';
import { faultOf } from '../../work/fault.js';
import type { Runtime } from '../runtime.js';
import { testCommandOf } from '../versions.js';
import type { Handler } from './handler.js';

type Judged = Omit<Validation, 'usage'>;

// No job is charged, so there is no budget to hold.
const beforePaying = (): void => undefined;

async function judgeSpec(scope: Scope, task: FrozenTask): Promise<Judged> {
  const { protocol, base } = task.setup;
  const tip = await tipOf(scope.git, base);
  const validators = protocol.validators.filter(({ phase }) => phase === 'pre');
  const subject = { phase: 'pre' as const, spec: specOf(task), ...tip, start: null, beforePaying };
  const results = await runValidators(scope, localWorkshop, validators, subject);
  const verdict = verdictOf([], results, protocol.policy);
  return { results, checked: results.length > 0, halt: verdict === 'pass' ? null : haltOfSpec(verdict, results) };
}

/** The checkout's changes are all that it has beyond the base, committed or not. */
async function judgeChanges(scope: Scope, task: FrozenTask): Promise<Judged> {
  const { protocol, base } = task.setup;
  const work = await snapshotCheckout(scope);
  const start = await scope.git.run(['merge-base', `refs/heads/${base}`, work.commit]);
  const judgement = await judgeCommit(scope, localWorkshop, {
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
      ...(await onErrand(runtime, { submitter, setup: task.setup, usage }, (scope) => judge(scope, task))),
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
  const answer = await awaitErrand(key, () => perform(runtime, body));
  return () => answer;
};
