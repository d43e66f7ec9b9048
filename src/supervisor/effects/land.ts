import { failureExcerpt } from '../../checks/failure.js';
import { dropLanded } from '../../git/branches.js';
import type { FrozenTask } from '../../store/frozen.js';
import { messageOf } from '../../system/errors.js';
import { fastForward } from '../../work/fast-forward.js';
import { automatedHints, checkFairly, commandHint } from '../../work/gates.js';
import type { Effect } from '../runtime.js';
import { workshopFor } from '../scopes.js';
import { trainScope } from './assemble.js';

export const gate: Effect<'train'> = async (run) => {
  const { batch, candidate } = run.context;
  const scope = trainScope(run);
  const { test } = scope.setup.protocol;
  const criteria = batch.flatMap(({ kind, blob }) =>
    kind === 'task' ? run.runtime.engine.store.blob<FrozenTask>(blob).criteria : [],
  );
  const distinct = new Map(automatedHints(criteria).map((hint) => [hint.source, hint]));
  const hints = [...distinct.values(), ...(test ? [commandHint(test)] : [])];
  const results = await checkFairly(scope, await workshopFor(scope), {
    name: 'train',
    commit: candidate?.commit ?? '',
    hints,
  });
  const failed = results.flatMap(({ passed, output }, index) =>
    passed ? [] : `[${hints[index]?.source}]\n${failureExcerpt(output, 4000)}`,
  );
  if (failed.length === 0) return { type: 'passed' };
  scope.log([
    `${batch.length === 1 ? 'the work fails' : `a batch of ${batch.length} fails`} on top of ${run.context.target}`,
  ]);
  return { type: 'refused', bounce: { outcome: 'gate_failed', detail: failed.slice(0, 3).join('\n'), files: [] } };
};

export const land: Effect<'train'> = async (run) => {
  const { batch, candidate, target } = run.context;
  if (!candidate) throw new Error('The train has no candidate.');
  const scope = trainScope(run);
  const result = await fastForward(scope, target, candidate.tip, candidate.commit);
  if ('moved' in result) return { type: 'moved' };
  if ('bounce' in result) return { type: 'refused', bounce: result.bounce };
  const tasks = batch.filter(({ kind }) => kind === 'task');
  // The work has landed, whatever becomes of its refs.
  await dropLanded(scope.git, tasks, result.landed).catch((error: unknown) =>
    console.error(`signalbox: ${messageOf(error)}`),
  );
  return { type: 'landed' };
};
