import { isAncestor, tipOf } from '../../git/commits.js';
import { clip } from '../../system/text.js';
import { evidence, pushAndPropose } from '../publishing.js';
import type { Effect } from '../runtime.js';
import { planTools } from './shared.js';

export const publish: Effect<'plan'> = async (run) => {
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
  const result = await pushAndPropose(run.runtime, resources, {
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
