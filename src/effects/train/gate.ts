import { failureExcerpt } from '../../checks/failure.js';
import { automatedHints, checkWithRetryAlone, commandHint } from '../../work/judge/gates.js';
import { executorFor } from '../resources.js';
import type { Effect } from '../runtime.js';
import { trainResources } from './shared.js';

export const gate: Effect<'train'> = async (run) => {
  const { batch, candidate } = run.context;
  const resources = trainResources(run);
  const { test } = resources.setup.protocol;
  const criteria = batch.flatMap(({ kind, blob }) =>
    kind === 'task' ? run.runtime.engine.store.blob('task', blob).criteria : [],
  );
  const distinct = new Map(automatedHints(criteria).map((hint) => [hint.source, hint]));
  const hints = [...distinct.values(), ...(test ? [commandHint(test)] : [])];
  const results = await checkWithRetryAlone(resources, await executorFor(resources), {
    name: 'train',
    commit: candidate?.commit ?? '',
    hints,
  });
  const failed = results.flatMap(({ passed, output }, index) =>
    passed ? [] : `[${hints[index]?.source}]\n${failureExcerpt(output, 4000)}`,
  );
  if (failed.length === 0) return { type: 'passed' };
  resources.log([
    `${batch.length === 1 ? 'the work fails' : `a batch of ${batch.length} fails`} on top of ${run.context.target}`,
  ]);
  return { type: 'refused', bounce: { outcome: 'gate_failed', detail: failed.slice(0, 3).join('\n'), files: [] } };
};
