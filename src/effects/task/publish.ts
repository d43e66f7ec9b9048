import { currentJob, type TaskContext } from '../../../machines/task/context.js';
import type { Bounce } from '../../../machines/train/context.js';
import { keptRefs } from '../../git/branches.js';
import { findRevision, isAncestor, makeCommit, taskMessage, tipOf } from '../../git/commits.js';
import { clip } from '../../system/text.js';
import type { Resources } from '../../work/resources.js';
import { planTools } from '../plan/open.js';
import { lineage, privateEnv, toolsOf } from '../resources.js';
import type { Effect, Runtime } from '../runtime.js';

interface Offer {
  jobId: string;
  branch: string;
  commit: string;
  title: string;
  body: string;
}

const failed = (detail: string): { bounce: Bounce } => ({ bounce: { outcome: 'delivery_failed', detail, files: [] } });

/** What was checked, for a pull request's reviewer. */
function evidence({ id, attempts, judgement, preflight, pendingReview }: TaskContext): string {
  const provedNothing = (gate: string): boolean =>
    preflight.some((each) => each.passed && `criterion:${each.id}` === gate);
  const results = judgement ? [...judgement.gates, ...judgement.validators] : [];
  return [
    ...results.map(({ validator_id: gate, severity, justification }) => {
      const said = clip(justification.split('\n')[0] ?? '', 200).replaceAll('`', "'");
      return `- **${severity}** \`${gate}\`${said && `: \`${said}\``}${provedNothing(gate) ? ' (it held before the work too)' : ''}`;
    }),
    ...pendingReview.map((reason) => `- [ ] Pending review: \`${reason.replace(/[`\n]/g, ' ')}\``),
    `- ${attempts} attempt${attempts === 1 ? '' : 's'}, task \`${id}\``,
  ].join('\n');
}

/** Pushes a commit, never by force, and opens a pull request for it if the protocol asks. */
async function offer(
  runtime: Runtime,
  resources: Resources,
  { jobId, branch, commit, title, body }: Offer,
): Promise<{ url: string | null } | { bounce: Bounce }> {
  const { root, base, protocol } = resources.setup;
  const [{ findRemote, pushBranch }, { openPullRequest }] = await Promise.all([
    import('../../git/push.js'),
    import('../../forges/github.js'),
  ]);
  const whole = privateEnv(runtime, lineage(runtime, jobId));
  const tokens = Object.entries(whole).filter(([name]) => /^(GH|GITHUB)(_ENTERPRISE)?_TOKEN$/.test(name));
  const env = { ...resources.env(), ...Object.fromEntries(tokens) };
  const redact = resources.redactor();
  const remote = await findRemote(root, base, env);
  if (!remote)
    return failed('The repository has no remote to push to. Add one with `git remote add origin <url>`, then retry.');

  const where = { root, remote, branch, env, timeoutMs: protocol.limits.check_timeout };
  const pushed = await pushBranch({ ...where, commit });
  if (!pushed.ok) return failed(redact(pushed.detail));
  if (protocol.delivery === 'push') return { url: null };
  const request = await openPullRequest({ ...where, base, title: redact(title), body: redact(body) });
  if (request.ok && request.note) resources.note(redact(request.note));
  return request.ok ? { url: request.url } : failed(redact(request.detail));
}

export const publishTask: Effect<'task'> = async (run) => {
  const { context, id } = run;
  const { task, resources } = await toolsOf(run);
  const { git } = resources;
  const { work } = context;
  if (!work) throw new Error('There is no work to publish.');

  // New work replaces the task's commit, but a pushed branch may only grow: it goes on top of what was pushed.
  const pushedRef = `${keptRefs(id)}/pushed`;
  const pushed = await findRevision(git, pushedRef);
  const message = taskMessage(resources.redactor()(task.title), id);
  const grown = async (last: string): Promise<string> =>
    makeCommit(
      git,
      work.tree,
      (await isAncestor(git, work.start, last)) ? [last] : [last, work.start],
      message,
      resources.setup.signCommits,
    );
  const commit = !pushed ? work.commit : pushed.tree === work.tree ? pushed.commit : await grown(pushed.commit);
  await git.run(['update-ref', pushedRef, commit]);

  const body = `${clip(task.spec, 20_000)}\n\n## Checked by Signalbox\n\n${evidence(context)}\n`;
  const result = await offer(run.runtime, resources, {
    jobId: currentJob(context),
    branch: work.branch,
    commit,
    title: task.title,
    body,
  });
  return 'bounce' in result ? { type: 'bounced', ...result } : { type: 'published', ...result };
};

export const publishPlan: Effect<'plan'> = async (run) => {
  const { resources, frozen, base, target, jobId } = planTools(run);
  const { commit } = await tipOf(resources.git, target);
  const { delivery } = frozen.setup.protocol;
  const onBase = await isAncestor(resources.git, commit, `refs/heads/${base}`);
  if (onBase || delivery === 'branch')
    return { type: 'published', delivery: { outcome: onBase ? 'merged' : 'kept', commit, url: null } };

  const sections = run.context.nodes.flatMap(({ name, task }) =>
    task ? `### ${name}\n\n${evidence(run.runtime.engine.context('task', task.taskId))}` : [],
  );
  const body = `${clip(frozen.plan.intro, 10_000)}\n\n## Checked by Signalbox\n\n${sections.join('\n\n')}\n`;
  const result = await offer(run.runtime, resources, {
    jobId,
    branch: target,
    commit,
    title: frozen.plan.title || frozen.name,
    body,
  });
  if ('bounce' in result) return { type: 'bounced', ...result };
  return {
    type: 'published',
    delivery: { outcome: delivery === 'push' ? 'pushed' : 'pull_request', commit, url: result.url },
  };
};
