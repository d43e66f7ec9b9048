import type { JobContext } from '../../../machines/job/chart.js';
import { newPlan } from '../../../machines/plan/context.js';
import { branchMember } from '../../effects/plan/open.js';
import { jobGit } from '../../effects/resources.js';
import type { Runtime } from '../../effects/runtime.js';
import { findRevision, tasksBetween } from '../../git/commits.js';
import type { Git } from '../../git/git.js';
import type { FrozenPlan } from '../../store/frozen.js';
import { outlineOf } from '../../submission/versions.js';
import { digest } from '../../system/digest.js';
import { Refusal } from '../../system/errors.js';
import { shellQuote } from '../../system/text.js';
import { originOf, startJob } from '../jobs.js';
import { integrationBranch, targetOf, whyNotRunnable } from '../plan-targets.js';
import { existing, type Handler } from './handler.js';
import type { Caller } from './types.js';

export const callerGit = (runtime: Runtime, caller: Caller): Git =>
  jobGit(runtime, originOf(runtime, caller).environment);

function planRunning(name: string, jobId: string | undefined): Refusal {
  const hint = `Wait for it with \`signalbox job wait ${jobId}\`, or cancel it, then run this again.`;
  return new Refusal('plan_running', `The plan ${name} is already running.`, hint, { plan: name });
}

export interface PlanRun {
  frozen: FrozenPlan;
  target: string;
  reset: boolean;
  caller?: Caller;
  /** The job of the queue that runs it. */
  parent?: JobContext;
}

/** Runs or resumes a plan and returns its job. Asking for the run that is under way gets that run's job. */
export function startPlan(runtime: Runtime, { frozen, target, reset, caller, parent }: PlanRun): string {
  const { engine } = runtime;
  const { name, path, plan, setup } = frozen;
  const known = engine.find('plan', name);
  const { jobs = [], version: last = null } = known?.document.snapshot.context ?? {};
  const lastJob = jobs.at(-1);
  if (known && !known.traits.resting) {
    if (lastJob && !reset && !parent && last?.blob === digest(frozen)) return lastJob;
    // An authorization or a retry has carried it on since its queue stopped.
    if (lastJob && parent && last?.queue === parent.subject) return lastJob;
    throw planRunning(name, lastJob);
  }
  const obstacle = known && whyNotRunnable(known.document.snapshot.context, frozen, target, reset);
  if (obstacle) throw obstacle;

  if (!known) engine.create('plan', name, newPlan(name));
  const title = plan.title || name;
  const { delivery, limits } = setup.protocol;
  const version = {
    blob: engine.store.putBlob(frozen),
    title,
    path,
    base: setup.base,
    target,
    delivery,
    concurrency: limits.concurrency,
    queue: parent?.subject,
  };
  const jobId = startJob(runtime, { kind: 'plan', subject: name, title, caller, parent, resumes: lastJob });
  if (lastJob) runtime.logins.forget();
  engine.send('plan', name, { type: 'run', jobId, version, outline: outlineOf(frozen), reset });
  return jobId;
}

export const runPlan: Handler<'run_plan'> = async (runtime, { caller, plan: frozen, reset }) => {
  const { base, protocol } = frozen.setup;
  const fresh =
    protocol.delivery === 'merge' ? null : await integrationBranch(callerGit(runtime, caller), 'plan', frozen.name);
  return () => {
    const last = runtime.engine.find('plan', frozen.name)?.document.snapshot.context.version;
    return { jobId: startPlan(runtime, { frozen, target: targetOf(base, fresh, last), reset, caller }) };
  };
};

export const landPlan: Handler<'land_plan'> = async (runtime, { caller, plan: frozen }) => {
  const { engine } = runtime;
  const { name } = frozen;
  const { version } = existing(runtime, 'plan', name).document.snapshot.context;
  const git = callerGit(runtime, caller);
  const tip =
    version && version.target !== version.base ? await findRevision(git, `refs/heads/${version.target}`) : null;
  if (!version || !tip) {
    throw new Refusal(
      'nothing_to_land',
      `The plan ${name} has no integration branch.`,
      `Run it with \`signalbox run --plan ${shellQuote(name)}\`.`,
      { plan: name },
    );
  }
  const tasks = await tasksBetween(git, `refs/heads/${version.base}`, tip.commit);

  return () => {
    const plan = existing(runtime, 'plan', name);
    // A task whose change the branch already had has no commit there.
    const own = plan.document.snapshot.context.nodes.flatMap(({ task }) =>
      task?.pendingReview.length && !task.landed ? task.taskId : [],
    );
    const unsigned =
      own[0] ?? tasks.find((id) => engine.find('task', id)?.document.snapshot.context.pendingReview.length);
    if (unsigned) {
      const message = `${unsigned} is unchecked or has a manual criterion, so a person must sign it before it reaches ${version.base}.`;
      throw new Refusal(
        'awaiting_authorization',
        message,
        `Run \`signalbox authorize ${unsigned}\`; \`signalbox authorize\` lists all that wait.`,
        { task: unsigned },
      );
    }
    const lastJob = plan.document.snapshot.context.jobs.at(-1);
    if (!plan.traits.resting) throw planRunning(name, lastJob);
    const jobId = startJob(runtime, { kind: 'plan', subject: name, title: version.title, caller, resumes: lastJob });
    const member = {
      ...branchMember(frozen, engine.store.putBlob(frozen), jobId, version.target, tip.commit),
      base: version.base,
    };
    engine.send('plan', name, { type: 'land', jobId, member, tasks });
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
