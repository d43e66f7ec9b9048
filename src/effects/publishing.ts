// What a task and a plan have in common when they go to the remote.
import { lastJudgement, type TaskContext } from '../../machines/task/context.js';
import { resultsOf } from '../../machines/task/rules/judgement.js';
import { describeReview, pendingReviews } from '../../machines/task/rules/reviews.js';
import type { Bounce } from '../../machines/train/context.js';
import { clip } from '../system/text.js';
import type { Resources } from '../work/resources.js';
import { lineage, privateEnv } from './resources.js';
import type { EffectRuntime } from './runtime.js';

interface Publication {
  jobId: string;
  branch: string;
  commit: string;
  title: string;
  body: string;
}

const failed = (detail: string): { bounce: Bounce } => ({ bounce: { outcome: 'delivery_failed', detail, files: [] } });

/** What was checked, for a pull request's reviewer. */
export function evidence(task: TaskContext): string {
  const {
    identity: { id },
    run: { preflight },
    ledger: { attempts },
  } = task;
  const provedNothing = (gate: string): boolean =>
    preflight.some((each) => each.passed && `criterion:${each.id}` === gate);
  const results = resultsOf(lastJudgement(task));
  return [
    ...results.map(({ validator_id: gate, severity, justification }) => {
      const said = clip(justification.split('\n')[0] ?? '', 200).replaceAll('`', "'");
      return `- **${severity}** \`${gate}\`${said && `: \`${said}\``}${provedNothing(gate) ? ' (it held before the work too)' : ''}`;
    }),
    ...pendingReviews(task)
      .map(describeReview)
      .map((reason) => `- [ ] Pending review: \`${reason.replace(/[`\n]/g, ' ')}\``),
    `- ${attempts} attempt${attempts === 1 ? '' : 's'}, task \`${id}\``,
  ].join('\n');
}

/** Pushes a commit, never by force, and opens a pull request for it if the protocol asks. */
export async function pushAndPropose(
  runtime: EffectRuntime,
  resources: Resources,
  { jobId, branch, commit, title, body }: Publication,
): Promise<{ url: string | null } | { bounce: Bounce }> {
  const { root, base, protocol } = resources.setup;
  const [{ findRemote, pushBranch }, { openPullRequest }] = await Promise.all([
    import('../git/push.js'),
    import('../forges/github.js'),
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
