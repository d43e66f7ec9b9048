import { currentJob } from '../../../machines/task/context.js';
import { keptRefs } from '../../git/branches.js';
import { findRevision, isAncestor, makeCommit, taskMessage } from '../../git/commits.js';
import { clip } from '../../system/text.js';
import { evidence, pushAndPropose } from '../publishing.js';
import type { Effect } from '../runtime.js';
import { toolsOf } from './shared/tools.js';

export const publish: Effect<'task'> = async (run) => {
  const { context, id } = run;
  const { task, resources } = await toolsOf(run);
  const { git } = resources;
  const work = context.work.saved;
  if (!work) throw new Error('There is no work to publish.');

  // A retry replaces the task's commit, but we never force-push.
  // So the new work is committed on top of what was pushed.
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
  const result = await pushAndPropose(run.runtime, resources, {
    jobId: currentJob(context),
    branch: work.branch,
    commit,
    title: task.title,
    body,
  });
  return 'bounce' in result ? { type: 'bounced', ...result } : { type: 'published', ...result };
};
