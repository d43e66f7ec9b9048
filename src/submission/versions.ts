import { isAbsolute, relative } from 'node:path';
import type { Outline } from '../../machines/plan/context.js';
import type { Criterion } from '../../machines/schemas.js';
import type { TaskVersion } from '../../machines/task/parts.js';
import type { PlanTask } from '../plans/plan.js';
import type { FrozenPlan, FrozenTask } from '../store/blobs.js';
import type { Store } from '../store/store.js';
import { digest } from '../system/digest.js';
import {
  gateFingerprints,
  instructionsFingerprint,
  planTaskFingerprint,
  specFingerprint,
  trainFingerprint,
} from './fingerprints.js';

function kindOf({ hints }: Criterion): TaskVersion['criteria'][number]['kind'] {
  if (hints.length === 0) return 'judged';
  return hints.some((hint) => hint.kind !== 'manual') ? 'automated' : 'manual';
}

/** A version that a task has run under. */
export interface EarlierVersion {
  task: FrozenTask;
  version: TaskVersion;
}

/**
 * A gate that has not changed keeps its stored fingerprint. Format 1 hashed a judge's settings in the order in which
 * they happened to be merged, so the same gate can have another fingerprint today.
 */
function gatesOf(task: FrozenTask, earlier?: EarlierVersion): Record<string, string> {
  const before = earlier ? gateFingerprints(earlier.task) : {};
  const gates = Object.entries(gateFingerprints(task));
  return Object.fromEntries(gates.map(([id, now]) => [id, (before[id] === now && earlier?.version.gates[id]) || now]));
}

/** What the task machine needs to know of a frozen task. */
export function versionOf(task: FrozenTask, blob: string, earlier?: EarlierVersion): TaskVersion {
  const { protocol, base } = task.setup;
  const { limits, validators, policy } = protocol;
  const gates = gatesOf(task, earlier);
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
      instructions: instructionsFingerprint(task),
      spec: specFingerprint(task),
      rules: digest(gates),
      train: trainFingerprint(task.setup),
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
    ...(task.changesTests && { changesTests: task.changesTests }),
    isolated: true,
    plan: { name, task: task.name, blob, file: file.startsWith('../') || isAbsolute(file) ? null : file, target },
    setup,
  };
}

export function outlineOf({ plan }: Pick<FrozenPlan, 'plan'>): Outline[] {
  const positions = new Map(plan.tasks.map((task, index) => [task.name, index]));
  return plan.tasks.map((task) => ({
    name: task.name,
    digest: planTaskFingerprint(task),
    needs: task.dependsOn && task.dependsOn.flatMap((need) => positions.get(need) ?? []),
    wave: task.wave,
  }));
}

/** Stores a frozen task, and gives its version. `earlier` is the one that it follows, if it has run before. */
export function storeVersion(store: Store, task: FrozenTask, earlier?: TaskVersion): TaskVersion {
  const blob = store.putBlob('task', task, earlier?.blob);
  return versionOf(task, blob, earlier && { version: earlier, task: store.blob('task', earlier.blob) });
}
