// Digests that are stored and compared across releases. Each is made from named fields in a fixed order, so that a new
// field elsewhere reopens no task and voids no decision. A field that is added here must be `undefined` whenever it has
// its default, which leaves the earlier fingerprints as they are.
import type { Criterion, Halt, Hint } from '../../machines/schemas.js';
import { currentJob, type TaskContext } from '../../machines/task/context.js';
import { describeReview, pendingReviews } from '../../machines/task/rules/reviews.js';
import { agentFields, fleetFields, prepareFields, validatorFields } from '../config/fields.js';
import type { PlanTask } from '../plans/plan.js';
import { testCommandOf, type FrozenTask, type Setup } from '../store/blobs.js';
import { digest } from '../system/digest.js';

function hintFields(hint: Hint): object {
  const { source, kind } = hint;
  switch (hint.kind) {
    case 'shell':
      return { source, kind, command: hint.command, timeoutMs: hint.timeoutMs };
    case 'file-exists':
    case 'file-absent':
      return { source, kind, path: hint.path };
    case 'grep':
    case 'no-grep':
      return { source, kind, pattern: hint.pattern, path: hint.path };
    case 'http':
      return { source, kind, method: hint.method, url: hint.url, status: hint.status, contains: hint.contains };
    case 'manual':
      return { source, kind };
  }
}

/** `once` is left out, so that marking a criterion reopens no task. */
const criterionFields = ({ id, text, hints }: Criterion): object => ({ id, text, hints: hints.map(hintFields) });

export const instructionsFingerprint = ({ spec, guidance }: FrozenTask): string => digest([spec, guidance]);

export const specFingerprint = (task: FrozenTask): string =>
  digest([instructionsFingerprint(task), task.criteria.map(criterionFields)]);

/** By id, all that decides the verdict of each gate and validator. */
export function gateFingerprints(task: FrozenTask): Record<string, string> {
  const { protocol, preCommitHook } = task.setup;
  const judge = agentFields(protocol.judge);
  const gates: [string, unknown][] = [
    ['prepare', prepareFields(protocol.prepare)],
    ...(protocol.build ? [['build', protocol.build] as [string, unknown]] : []),
    ...protocol.validators.map((validator): [string, unknown] => [
      validator.id,
      [validatorFields(validator), protocol.policy, validator.command ?? judge],
    ]),
    ...task.criteria.map((criterion): [string, unknown] => [
      `criterion:${criterion.id}`,
      criterion.hints.length > 0 ? criterion.hints.map(hintFields) : [criterionFields(criterion), judge],
    ]),
    ['test', [testCommandOf(task), protocol.test]],
    ['scope', [protocol.protected, task.frozen, task.module && protocol.modules[task.module]?.paths]],
    ['hygiene', [protocol.allow_secrets, preCommitHook]],
    ...(task.changesTests ? [['test-integrity', task.changesTests] as [string, unknown]] : []),
  ];
  return Object.fromEntries(gates.map(([id, fields]) => [id, digest(fields)]));
}

/** What the members of one batch on a train must have in common. */
export function trainFingerprint({ protocol, signCommits }: Setup): string {
  const { test, copy, app, env, confinement } = protocol;
  const [prepare, fleet] = [prepareFields(protocol.prepare), fleetFields(protocol.fleet)];
  return digest({ test, prepare, copy, app, env, confinement, fleet, signCommits, build: protocol.build ?? undefined });
}

/** Changes when a plan's task is edited. Moving the task, or giving it more time or effort, does not undo it. */
export function planTaskFingerprint({ title, description, criteria, module, frozen, changesTests }: PlanTask): string {
  const fields = [title, description, criteria.map(criterionFields), module, frozen];
  return digest(changesTests ? [...fields, changesTests] : fields).slice(0, 12);
}

function haltFields(halt: Halt): object {
  const { halt_type, final_decision, phase, reason, hint, checkpoint, stack } = halt;
  return {
    ...{ halt_type, final_decision, phase, reason, hint },
    validator_results: halt.validator_results.map(({ validator_id, severity, justification }) => ({
      validator_id,
      severity,
      justification,
    })),
    blockers: halt.blockers?.map(({ what, who_moves, needed }) => ({ what, who_moves, needed })),
    checkpoint: checkpoint && {
      commit: checkpoint.commit,
      changed_files: checkpoint.changed_files,
      next_step: checkpoint.next_step,
    },
    stack,
  };
}

/** What a person's decision is bound to: the task, its spec, the tree and the verdicts that they were shown. */
export function bindingOf(task: TaskContext): string {
  const { identity, version, work, run } = task;
  const reviews = pendingReviews(task).map(describeReview);
  const halt = run.halt && haltFields(run.halt);
  return digest([identity.id, currentJob(task), version.digests.spec, work.saved?.tree ?? null, halt, reviews]);
}
