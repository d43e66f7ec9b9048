import { isAbsolute, relative } from 'node:path';
import type { Outline } from '../../machines/plan/context.js';
import type { Criterion } from '../../machines/schemas.js';
import type { TaskContext, TaskVersion } from '../../machines/task/context.js';
import type { PlanTask } from '../plans/plan.js';
import type { FrozenPlan, FrozenTask, Setup } from '../store/frozen.js';
import { digest } from '../system/digest.js';

export function testCommandOf({ module, setup: { protocol } }: FrozenTask): string | null {
  return (module !== null && protocol.modules[module]?.test) || protocol.test;
}

function kindOf({ hints }: Criterion): TaskVersion['criteria'][number]['kind'] {
  if (hints.length === 0) return 'judged';
  return hints.some((hint) => hint.kind !== 'manual') ? 'automated' : 'manual';
}

export function trainRules({
  protocol: { test, prepare, copy, app, env, confinement, fleet },
  signCommits,
}: Setup): string {
  return digest({ test, prepare, copy, app, env, confinement, fleet, signCommits });
}

/** What the task machine needs to know of a frozen task. */
export function versionOf(task: FrozenTask, blob: string): TaskVersion {
  const { protocol, base } = task.setup;
  const { limits, validators, policy, judge } = protocol;
  const instructions = digest([task.spec, task.guidance]);
  const gates: Record<string, string> = Object.fromEntries([
    ['prepare', digest(protocol.prepare)],
    ...validators.map((validator) => [validator.id, digest([validator, policy, validator.command ?? judge])] as const),
    ...task.criteria.map(
      (criterion) =>
        [
          `criterion:${criterion.id}`,
          digest(criterion.hints.length > 0 ? criterion.hints : [criterion, judge]),
        ] as const,
    ),
    ['test', digest([testCommandOf(task), protocol.test])],
    ['scope', digest([protocol.protected, task.frozen, task.module && protocol.modules[task.module]?.paths])],
    ['hygiene', digest([protocol.allow_secrets, task.setup.preCommitHook])],
  ]);
  return {
    blob,
    title: task.title,
    base,
    target: task.plan?.target ?? base,
    delivery: protocol.delivery,
    isolated: task.isolated,
    policy,
    limits: { attempts: task.maxAttempts ?? limits.attempts, reworks: limits.reworks, retries: limits.retries },
    criteria: task.criteria.map((criterion) => ({
      id: criterion.id,
      text: criterion.text,
      kind: kindOf(criterion),
      manual: criterion.hints.some((hint) => hint.kind === 'manual'),
    })),
    hasSpecValidators: validators.some(({ phase }) => phase === 'pre'),
    hasJudge: protocol.judge !== null,
    external: protocol.coder.agent === 'external',
    digests: {
      instructions,
      spec: digest([instructions, task.criteria]),
      rules: digest(gates),
      train: trainRules(task.setup),
    },
    gates,
  };
}

export function taskOfPlan(
  { name, path, setup }: FrozenPlan,
  blob: string,
  target: string,
  task: PlanTask,
): FrozenTask {
  const file = relative(setup.root, path);
  const { title, description, criteria, module, frozen, skills, effort, maxAttempts, agentTimeoutMs } = task;
  return {
    ...{
      title,
      spec: description,
      guidance: [],
      criteria,
      module,
      frozen,
      skills,
      effort,
      maxAttempts,
      agentTimeoutMs,
    },
    isolated: true,
    plan: { name, task: task.name, blob, file: file.startsWith('../') || isAbsolute(file) ? null : file, target },
    setup,
  };
}

export function outlineOf({ plan }: Pick<FrozenPlan, 'plan'>): Outline[] {
  const positions = new Map(plan.tasks.map((task, index) => [task.name, index]));
  return plan.tasks.map(({ name, dependsOn, wave, description, criteria, module, frozen, title }) => ({
    name,
    // Moving a task, or giving it more time or effort, does not undo it.
    digest: digest([title, description, criteria, module, frozen]).slice(0, 12),
    needs: dependsOn && dependsOn.flatMap((need) => positions.get(need) ?? []),
    wave,
  }));
}

/** What a person's decision is bound to: the task, its spec, the tree and the verdicts that they were shown. */
export function bindingOf({ id, jobs, version, work, halt, pendingReview }: TaskContext): string {
  return digest([id, jobs.at(-1), version.digests.spec, work?.tree ?? null, halt, pendingReview]);
}
