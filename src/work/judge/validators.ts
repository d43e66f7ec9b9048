import { once } from 'node:events';
import { join } from 'node:path';
import { validatorResultSchema, type Phase, type ValidatorResult } from '../../../machines/schemas.js';
import type { VerdictAnswer } from '../../agents/questions/verdict.js';
import { failureExcerpt } from '../../checks/failure.js';
import { agentFields, prepareFields, validatorFields } from '../../config/fields.js';
import type { ValidatorSettings } from '../../config/protocol.js';
import { readStored, unlessDamaged } from '../../store/format.js';
import { digest } from '../../system/digest.js';
import { replaceFile } from '../../system/files.js';
import { clip, plain } from '../../system/text.js';
import type { Executor } from '../executor.js';
import type { Resources } from '../resources.js';
import { askModel } from './ask-model.js';
import { checkWithRetryAlone, commandHint } from './hints.js';

/** What validators judge. */
export interface Judged {
  phase: Phase;
  spec: string;
  commit: string;
  tree: string;
  /** Where the work's diff starts; null before the coder. */
  start: string | null;
  /** Throws when no more may be spent. */
  beforePaying(): void;
}

/** A judge is over its usage limit, which is no verdict and no fault. */
export class UsageLimit extends Error {
  constructor(readonly until: number) {
    super('The judge is over its usage limit.');
  }
}

type Ruling = Omit<ValidatorResult, 'validator_id'>;

const TRIES = 2;
/** Linux allows one variable 128 KB. */
const MOST_SPEC_IN_ENV = 30_000;

async function askCommand(
  resources: Resources,
  executor: Executor,
  validator: ValidatorSettings,
  subject: Judged,
  name: string,
): Promise<Ruling> {
  const env = {
    SIGNALBOX_SPEC: clip(plain(subject.spec), MOST_SPEC_IN_ENV),
    SIGNALBOX_START: subject.start ?? subject.commit,
  };
  const {
    results: [result],
  } = await checkWithRetryAlone(resources, executor, {
    name,
    commit: subject.commit,
    hints: [commandHint(validator.command ?? '')],
    env,
  });
  const code = result?.code ?? null;
  const severity =
    code === 0 ? 'pass' : code === null || (code >= 126 && code <= 128 + 64) ? 'error' : validator.severity;
  return { severity, justification: failureExcerpt(result?.output ?? '', code === 0 ? 500 : 4000) };
}

function weigh(validator: ValidatorSettings, { criteria }: VerdictAnswer): Ruling {
  const verdicts = new Set(criteria.map(({ verdict }) => verdict));
  // What a judge could not check is no pass.
  const severity = verdicts.has('blocker')
    ? validator.severity
    : verdicts.has('warn') || verdicts.has('unchecked')
      ? 'warn'
      : 'pass';
  const lines = criteria.map(
    ({ verdict, justification }, index) => `${verdict}: ${validator.criteria?.[index]}: ${justification}`,
  );
  return { severity, justification: lines.join('\n') };
}

async function askJudge(
  resources: Resources,
  validator: ValidatorSettings,
  subject: Judged,
  name: string,
): Promise<Ruling> {
  const { verdictQuestion } = await import('../../agents/questions/verdict.js');
  const { phase, spec, commit, start } = subject;
  subject.beforePaying();
  const reply = await askModel(resources, {
    ...{ name, commit, start },
    role: 'judge',
    question: (given) => verdictQuestion({ ...given, phase, spec, criteria: validator.criteria ?? [] }),
  });
  if ('limitedUntil' in reply) throw new UsageLimit(reply.limitedUntil);
  if ('failure' in reply) return { severity: 'error', justification: reply.failure };
  const { severity, justification } = weigh(validator, reply.answer);
  return { severity, justification: clip(resources.redactor()(plain(justification)), 6000) };
}

/** The verdicts that are being worked out, by their key. */
const underWay = new Map<string, Promise<ValidatorResult>>();

/** Waits for the same verdict that another job is getting. Null if that job gets none, as when it is cancelled. */
async function joined({ signal }: Resources, theirs: Promise<ValidatorResult>): Promise<ValidatorResult | null> {
  signal.throwIfAborted();
  const result = await Promise.race([theirs.catch(() => null), once(signal, 'abort').then(() => null)]);
  signal.throwIfAborted();
  return result?.severity === 'error' ? null : result;
}

async function runValidator(
  resources: Resources,
  executor: Executor,
  validator: ValidatorSettings,
  subject: Judged,
): Promise<ValidatorResult> {
  const isModel = validator.command === undefined;
  const { judge, prepare, build } = resources.setup.protocol;
  const key = digest([
    validatorFields(validator),
    isModel ? agentFields(judge) : prepareFields(prepare),
    subject.spec,
    subject.tree,
    subject.start,
    ...(build && !isModel ? [build] : []),
  ]);
  const file = join(resources.repository.stateDir, 'verdicts', `${key}.json`);
  const known = unlessDamaged(() => readStored(file, { schema: validatorResultSchema }));
  if (known) return known;
  const theirs = underWay.get(key);
  const shared = theirs && (await joined(resources, theirs));
  if (shared) return shared;

  const ask = async (round: number): Promise<ValidatorResult> => {
    const name = `validator-${key.slice(0, 8)}-${round}`;
    const verdict = await (isModel
      ? askJudge(resources, validator, subject, name)
      : askCommand(resources, executor, validator, subject, name));
    if (verdict.severity === 'error' && round < TRIES) return ask(round + 1);
    const result = { validator_id: validator.id, ...verdict };
    // A model's verdict is always kept, so that retries cannot ask until it passes.
    // A failed command is not: its environment may be at fault.
    if (verdict.severity === 'pass' || (isModel && verdict.severity !== 'error'))
      replaceFile(file, JSON.stringify(result));
    return result;
  };
  const ours = ask(1).finally(() => underWay.delete(key));
  underWay.set(key, ours);
  return ours;
}

/** Runs validators side by side. All are waited for, so that none is left running and every call is counted. */
export async function runValidators(
  resources: Resources,
  executor: Executor,
  validators: ValidatorSettings[],
  subject: Judged,
): Promise<ValidatorResult[]> {
  const running = validators.map((validator) => runValidator(resources, executor, validator, subject));
  await Promise.allSettled(running);
  return Promise.all(running);
}
