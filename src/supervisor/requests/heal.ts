import type { Usage } from '../../../machines/schemas.js';
import { lastJudgement } from '../../../machines/task/context.js';
import { failedSearches } from '../../../machines/task/rules/stall.js';
import { clip, plain } from '../../system/text.js';
import { specOf } from '../../work/agent/prompt.js';
import { faultOf } from '../../work/fault.js';
import type { Remedy, Search } from '../../work/judge/heal.js';
import type { Runtime } from '../runtime.js';
import type { Handler } from './handler.js';
import type { Requests } from './types.js';
import { joinOrStart, runWithoutJob } from './without-job.js';

async function look(
  runtime: Runtime,
  { submitter, setup, taskId, criterion, hint }: Requests['heal'][0],
): Promise<Remedy> {
  const { engine } = runtime;
  const task = runtime.engine.existing('task', taskId).document.snapshot.context;
  const {
    version,
    work: { saved: work },
  } = task;
  if (!work) return { none: 'The task changed nothing, so no hint could show it done.' };
  const failed = failedSearches(task).some((each) => each.criterion === criterion && each.hint === hint);
  if (!failed || lastJudgement(task)?.tree !== work.tree)
    return { none: "The task's latest work has not been judged." };

  const [{ findRemedy }, { parseHint }] = await Promise.all([
    import('../../work/judge/heal.js'),
    import('../../plans/hints.js'),
  ]);
  const misaimed = {
    spec: specOf(engine.store.blob('task', version.blob)),
    criterion: version.criteria.find(({ id }) => id === criterion)?.text ?? '',
    hint: parseHint(hint) as Search,
    work,
  };
  const usage: Usage[] = [];
  try {
    return await runWithoutJob(runtime, { submitter, setup, usage }, async (resources) => {
      const remedy = await findRemedy(resources, misaimed);
      const clean = (text: string): string => resources.redactor()(plain(text));
      if ('none' in remedy) return { none: clean(remedy.none) };
      // What is written to the plan must be exactly what the person was shown.
      if (clean(remedy.hint) !== remedy.hint) return { none: 'The proposal holds a secret or a control character.' };
      return { ...remedy, evidence: clip(clean(remedy.evidence), 300) };
    });
  } finally {
    for (const each of usage) engine.send('task', taskId, { type: 'spent', usage: each });
  }
}

/** Looks for a better hint. It changes no plan and no status. */
export const heal: Handler<'heal'> = async (runtime, body) => {
  const remedy = await joinOrStart(body.submitter.idempotency.key, () =>
    look(runtime, body).catch((error: unknown) => ({ none: faultOf(error).hint })),
  );
  return () => remedy;
};
