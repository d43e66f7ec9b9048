import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { haltOfFault, haltOfSpec } from '../../../machines/rules/halts.js';
import { haltOfChanges } from '../../../machines/rules/resolution.js';
import { verdictOf } from '../../../machines/rules/verdict.js';
import type { Usage } from '../../../machines/vocabulary.js';
import { tipOf } from '../../git/commits.js';
import type { FrozenTask } from '../../store/frozen.js';
import { clearChildren } from '../../system/children/child.js';
import { digest } from '../../system/digest.js';
import { FaultError } from '../../system/errors.js';
import { listFolder } from '../../system/files.js';
import { snapshotCheckout } from '../../work/in-checkout.js';
import { judgeCommit } from '../../work/judgement.js';
import { localWorkshop } from '../../work/local.js';
import { specOf } from '../../work/prompt.js';
import type { Scope } from '../../work/scope.js';
import { runValidators, UsageLimit } from '../../work/validators.js';
import { originOf } from '../jobs.js';
import type { Requests, Validation } from '../requests.js';
import { faultOf } from '../runner.js';
import type { Runtime } from '../runtime.js';
import { bareScope } from '../scopes.js';
import { testCommandOf } from '../versions.js';
import type { Handler } from './handler.js';

/** Well within a request's patience. A client that gets no answer asks again. */
const HOLD_MS = 10_000;
/** How long an answer waits for a client that is between two requests. */
const KEEP_MS = 60_000;

type Judged = Omit<Validation, 'usage'>;

const validations = new Map<string, Promise<Validation>>();
const folderOf = ({ stateDir }: Runtime): string => join(stateDir, 'validations');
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

async function clear(runtime: Runtime, dir: string): Promise<void> {
  const { removed } = await clearChildren(dir);
  runtime.pool.releaseUnder(dir);
  await removed;
}

async function perform(runtime: Runtime, { submitter, task, phase }: Requests['validate'][0]): Promise<Validation> {
  const usage: Usage[] = [];
  const run = { runtime, usage, dir: join(folderOf(runtime), randomUUID()), signal: new AbortController().signal };
  try {
    const scope = bareScope(run, task.setup, originOf(runtime, submitter).environment, submitter.env);
    return { ...(await (phase === 'pre' ? judgeSpec : judgeChanges)(scope, task)), usage };
  } catch (error) {
    const cause =
      error instanceof UsageLimit
        ? new FaultError('usage_limit', `${error.message} Try again after ${new Date(error.until).toISOString()}.`)
        : error;
    const fault = faultOf(cause);
    const type = fault.type === 'internal_error' ? fault.type : 'validator_error';
    return { results: [], checked: false, halt: haltOfFault({ ...fault, type }, phase), usage };
  } finally {
    await clear(runtime, run.dir);
  }
}

/** Judges with no coder and no job. The same spec asked for again joins the validation that is under way. */
export const validate: Handler<'validate'> = async (runtime, body) => {
  const key = body.phase === 'pre' ? digest([body.task, body.submitter.environment]) : body.submitter.idempotency.key;
  const validation = validations.get(key) ?? perform(runtime, body);
  const forget = (): void => void (validations.get(key) === validation && validations.delete(key));
  if (!validations.has(key)) void validation.then(() => sleep(KEEP_MS)).then(forget, forget);
  validations.set(key, validation);
  const answer = await Promise.race([validation, sleep(HOLD_MS, null)]);
  if (answer) forget();
  return () => answer;
};

export const isValidating = (): boolean => validations.size > 0;

/** A validation is not resumed after a crash: whoever still waits for it asks again. */
export function clearValidations(runtime: Runtime): void {
  for (const name of listFolder(folderOf(runtime)))
    clear(runtime, join(folderOf(runtime), name)).catch((error: unknown) => console.error(error));
}
