import { failureExcerpt } from '../../checks/failure.js';
import { dropLanded } from '../../git/branches.js';
import type { FrozenTask } from '../../store/frozen.js';
import { messageOf } from '../../system/errors.js';
import { automatedHints, checkFairly, commandHint } from '../../work/judge/gates.js';
import { fastForward } from '../../work/land/fast-forward.js';
import { executorFor } from '../resources.js';
import type { Effect } from '../runtime.js';
import { trainResources } from './assemble.js';

export const gate: Effect<'train'> = async (run) => {
  const { batch, candidate } = run.context;
  const resources = trainResources(run);
  const { test } = resources.setup.protocol;
  const criteria = batch.flatMap(({ kind, blob }) =>
    kind === 'task' ? run.runtime.engine.store.blob<FrozenTask>(blob).criteria : [],
  );
  const distinct = new Map(automatedHints(criteria).map((hint) => [hint.source, hint]));
  const hints = [...distinct.values(), ...(test ? [commandHint(test)] : [])];
  const results = await checkFairly(resources, await executorFor(resources), {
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

export const land: Effect<'train'> = async (run) => {
  const { batch, candidate, target } = run.context;
  if (!candidate) throw new Error('The train has no candidate.');
  const resources = trainResources(run);
  const result = await fastForward(resources, target, candidate.tip, candidate.commit);
  if ('moved' in result) return { type: 'moved' };
  if ('bounce' in result) return { type: 'refused', bounce: result.bounce };
  const tasks = batch.filter(({ kind }) => kind === 'task');
  // The work has landed, whatever becomes of its refs.
  await dropLanded(resources.git, tasks, result.landed).catch((error: unknown) =>
    console.error(`signalbox: ${messageOf(error)}`),
  );
  return { type: 'landed' };
};
