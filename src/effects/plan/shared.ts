import type { Member } from '../../../machines/train/context.js';
import type { FrozenPlan } from '../../store/blobs.js';
import { trainFingerprint } from '../../submission/fingerprints.js';
import type { Resources } from '../../work/resources.js';
import { resourcesOf } from '../resources.js';
import type { EffectRun } from '../runtime.js';

export function planTools(run: EffectRun<'plan'>): {
  resources: Resources;
  frozen: FrozenPlan;
  base: string;
  target: string;
  blob: string;
  jobId: string;
} {
  const { version, jobs } = run.context;
  const jobId = jobs.at(-1);
  if (!version || !jobId) throw new Error(`The plan ${run.id} has never run.`);
  const frozen = run.runtime.engine.store.blob('plan', version.blob);
  return { resources: resourcesOf(run, jobId, frozen.setup), frozen, jobId, ...version };
}

/** Describes a whole branch as a train member. */
export function branchMember(
  { name, setup }: FrozenPlan,
  blob: string,
  jobId: string,
  branch: string,
  commit: string,
): Member {
  return {
    kind: 'plan',
    id: name,
    jobId,
    commit,
    start: null,
    branch,
    base: setup.base,
    blob,
    rules: trainFingerprint(setup),
    passedTree: null,
  };
}
