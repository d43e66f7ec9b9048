// A coder may edit the tests and scripts that judge it. So the base's versions of those are run against its code too.
import { join } from 'node:path';
import { validatorResultSchema, type Criterion, type ValidatorResult } from '../../../machines/schemas.js';
import { objections } from '../../../machines/verdict.js';
import { lacksOnlyCoverage } from '../../checks/failure.js';
import { isFairToAsk } from '../../checks/guards/fair-commands.js';
import { findGateEdits, type GateEdits } from '../../checks/guards/gate-files.js';
import type { GuardInput } from '../../checks/guards/input.js';
import { agentFields } from '../../config/fields.js';
import { readStored, unlessDamaged } from '../../store/format.js';
import { digest } from '../../system/digest.js';
import { replaceFile } from '../../system/files.js';
import { clip, plain } from '../../system/text.js';
import type { Executor } from '../executor.js';
import type { Resources } from '../resources.js';
import { askModel } from './ask-model.js';
import { runGates, type Gates } from './gates.js';
import { restoreGates } from './restore-gates.js';
import { runValidators, UsageLimit } from './validators.js';

/** The gates that the work has passed. Only the validators that are commands count. */
type Passed = Omit<Gates, 'name' | 'criteria'> & { criteria: Criterion[] };

const ID = 'test-integrity';
const MOST_FILES_NAMED = 20;
const MOST_FAILURE_CHARS = 8000;

const shellCommands = (criteria: Criterion[]): string[] =>
  criteria.flatMap(({ hints }) => hints.flatMap((hint) => (hint.kind === 'shell' ? hint.command : [])));

const commandsOf = ({ validators }: Passed): string[] => validators.flatMap(({ command }) => command ?? []);

/** Leaves out file hints, which run nothing, and the commands that only the new tests can satisfy. */
async function fairGates(input: GuardInput, edits: GateEdits, gates: Passed): Promise<Passed> {
  const fair = new Set<string | undefined>();
  for (const command of [...shellCommands(gates.criteria), ...commandsOf(gates)])
    if (await isFairToAsk(input, edits, command)) fair.add(command);
  const criteria = gates.criteria.map((criterion) => ({
    ...criterion,
    hints: criterion.hints.filter((hint) => (hint.kind === 'shell' ? fair.has(hint.command) : hint.kind === 'http')),
  }));
  return {
    ...gates,
    criteria: criteria.filter(({ hints }) => hints.length > 0),
    validators: gates.validators.filter(({ command }) => fair.has(command)),
  };
}

async function failuresOf(resources: Resources, executor: Executor, gates: Passed): Promise<ValidatorResult[]> {
  // The old tests cannot cover new code, and that is no change of behaviour.
  const real = (results: ValidatorResult[]): ValidatorResult[] =>
    objections(results).filter(({ justification }) => !lacksOnlyCoverage(justification));
  const ran = await runGates(resources, executor, {
    ...gates,
    name: 'old-gates',
    criteria: [gates.criteria],
    validators: [],
  });
  const failed = real(ran.gates);
  return failed.length > 0 ? failed : real(await runValidators(resources, executor, gates.validators, gates.subject));
}

/** Asks the judge whether the task calls for these failures. Its answer is kept, so that no retry can ask until it agrees. */
async function askIfMeant(
  resources: Resources,
  subject: Gates['subject'],
  edited: string[],
  failures: string,
): Promise<ValidatorResult> {
  const { spec, tree, start, commit } = subject;
  const key = digest([ID, agentFields(resources.setup.protocol.judge), spec, tree, start, edited]);
  const file = join(resources.repository.stateDir, 'verdicts', `${key}.json`);
  const known = unlessDamaged(() => readStored(file, { schema: validatorResultSchema }));
  if (known) return known;

  const { changedTestsQuestion } = await import('../../agents/questions/changed-tests.js');
  subject.beforePaying();
  const reply = await askModel(resources, {
    ...{ start, commit },
    name: 'changed-tests',
    role: 'judge',
    question: (given) => changedTestsQuestion({ ...given, spec, failures }),
  });
  if ('limitedUntil' in reply) throw new UsageLimit(reply.limitedUntil);
  if ('failure' in reply) return { validator_id: ID, severity: 'warn', justification: reply.failure };
  const { asked, justification } = reply.answer;
  const said = clip(resources.redactor()(plain(justification)), 2000);
  const result: ValidatorResult = {
    validator_id: ID,
    severity: asked ? 'pass' : 'warn',
    justification: `The judge ${asked ? 'finds' : 'does not find'} that the task asks for this: ${said}`,
  };
  replaceFile(file, JSON.stringify(result));
  return result;
}

/** What the base's version of the edited gates says of the work. Null if the work has edited none. */
export async function judgeByOldGates(
  resources: Resources,
  executor: Executor,
  input: GuardInput,
  passed: Passed,
): Promise<{ severity: 'pass' | 'warn'; why: string } | null> {
  const { subject, test } = passed;
  const standing = [...(test ? [test] : []), ...commandsOf(passed)];
  const edits = await findGateEdits(input, { standing, hints: shellCommands(passed.criteria), spec: subject.spec });
  if (!edits) return null;
  const gates = await fairGates(input, edits, passed);
  if (!test && gates.criteria.length + gates.validators.length === 0) return null;

  const { edited } = edits;
  const more = edited.length > MOST_FILES_NAMED ? ` and ${edited.length - MOST_FILES_NAMED} more` : '';
  const files = resources.redactor()(plain(edited.slice(0, MOST_FILES_NAMED).join(', '))) + more;
  resources.log([`checking again with the base's version of ${files}`]);
  const restored = await restoreGates(resources, input, subject, edits);
  const failed = await failuresOf(resources, executor, { ...gates, subject: { ...subject, ...restored } });
  if (failed.length === 0) return { severity: 'pass', why: `The work also passes the base's version of ${files}.` };

  const share = Math.floor(MOST_FAILURE_CHARS / failed.length);
  const failures = failed.map((each) => `[${each.validator_id}]\n${clip(each.justification, share)}`).join('\n');
  const finding = `The work changes ${files}, and fails the base's version.`;
  const verdict = resources.setup.protocol.judge && (await askIfMeant(resources, subject, edited, failures));
  if (verdict?.severity === 'pass') return { severity: 'pass', why: `${finding} ${verdict.justification}` };
  const remedy = 'A task that is meant to change them says so with Changes-tests in its plan, or run --changes-tests.';
  return { severity: 'warn', why: [finding, failures, verdict?.justification, remedy].filter(Boolean).join('\n') };
}
