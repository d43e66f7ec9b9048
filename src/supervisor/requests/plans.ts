import { newPlan } from '../../../machines/plan/context.js';
import { noBranchToLand } from '../../../machines/plan/refusals.js';
import { targetOf } from '../../../machines/plan/targets.js';
import { pendingReviews } from '../../../machines/task/rules/reviews.js';
import { contentsOf } from '../../effects/plan/contents.js';
import { branchMember } from '../../effects/plan/shared.js';
import { jobGit } from '../../effects/resources.js';
import { freeBranchName } from '../../git/branches.js';
import { findRevision } from '../../git/commits.js';
import type { Setup } from '../../store/blobs.js';
import type { Caller } from '../../submission/caller.js';
import { Refusal, refusalFor } from '../../system/errors.js';
import { startJob } from '../runs/start-job.js';
import { startPlan } from '../runs/start-plan.js';
import type { Runtime } from '../runtime.js';
import type { Handler } from './handler.js';

/** A free name for the integration branch of a plan or a queue. Under `merge` none is needed, and git is not asked. */
export async function freeIntegrationBranch(
  runtime: Runtime,
  caller: Caller,
  { protocol, base }: Setup,
  kind: 'plan' | 'queue',
  name: string,
): Promise<string> {
  if (protocol.delivery === 'merge') return base;
  const branch = `signalbox/${kind}/${name.replace(/[^\p{L}\p{N}_.-]+|\.{2,}|\.(lock)?$/gu, '-')}`;
  return freeBranchName(jobGit(runtime, caller.environment), branch);
}

export const runPlan: Handler<'run_plan'> = async (runtime, { caller, plan: frozen, reset, isNew }) => {
  const { name, setup } = frozen;
  const fresh = await freeIntegrationBranch(runtime, caller, setup, 'plan', name);
  return () => {
    const last = runtime.engine.find('plan', name)?.document.snapshot.context.version;
    if (isNew && last && last.path !== frozen.path)
      throw new Refusal('plan_name_taken', `${last.path} has just taken the name ${name}.`, 'Run this again.');
    const target = targetOf(setup.base, setup.protocol.delivery, fresh, last);
    return { jobId: startPlan(runtime, { frozen, target, reset, caller }) };
  };
};

export const landPlan: Handler<'land_plan'> = async (runtime, { caller, plan: frozen }) => {
  const { engine } = runtime;
  const { name } = frozen;
  const { version } = engine.existing('plan', name).document.snapshot.context;
  const git = jobGit(runtime, caller.environment);
  const tip = version && (await findRevision(git, `refs/heads/${version.target}`));
  if (!version || !tip) throw refusalFor(noBranchToLand(name));
  const { picks } = await contentsOf(engine, git, version.target, `refs/heads/${version.base}`, tip.commit);
  const tasks = [...new Set(picks.flatMap((pick) => pick.tasks))];

  return () => {
    const unsigned = tasks.filter((id) => {
      const task = engine.find('task', id)?.document.snapshot.context;
      return task && pendingReviews(task).length > 0;
    });
    const resumes = engine.context('plan', name).jobs.at(-1);
    const jobId = startJob(runtime, { kind: 'plan', subject: name, title: version.title, caller, resumes });
    const blob = engine.store.putBlob('plan', frozen);
    const member = {
      ...branchMember(frozen, blob, jobId, version.target, tip.commit),
      base: version.base,
      replay: 'land' as const,
    };
    engine.demand('plan', name, { type: 'land', jobId, member, tasks, unsigned });
    return { jobId };
  };
};

export const recordAccount: Handler<'record_account'> =
  (runtime, { plan, account }) =>
  () => {
    if (!runtime.engine.find('plan', plan)) runtime.engine.create('plan', plan, newPlan(plan));
    runtime.engine.send('plan', plan, { type: 'account', account });
    return null;
  };
